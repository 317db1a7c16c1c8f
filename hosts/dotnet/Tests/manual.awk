# Turns each C# example of the manual into a method. With the name Manual, that is Manual1.Example.Run, and so on.
/^```csharp$/ { inside = 1; usings = ""; body = ""; next }
inside && /^```$/ {
    inside = 0
    print "#if " (usings ~ /PdfPig/ ? "PDFPIG" : "true")
    print "namespace " name (++count) " {\n" usings
    print "static class Example { public static async Task Run() { await Task.Yield();\n" body "} } }\n#endif"
}
inside && /^using [A-Za-z.]+;$/ { usings = usings $0 "\n"; next }
inside { body = body $0 "\n" }
