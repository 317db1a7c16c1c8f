// Runs every public static method of the test classes, and prints a line for each. It needs only the SDK.
//
//     Tests library|pdfpig CHECKOUT COMMAND_LINE

using System.Reflection;
using Tests;

Files.Checkout = args[1];
Files.CommandLine = args[2];
Type[] classes = [typeof(CheckTests), typeof(DecodeTests), typeof(DocumentTests), typeof(GateTests), typeof(GuardTests)];
if (args[0] == "pdfpig")
{
#if PDFPIG
    classes = [typeof(ProviderTests)];
#else
    classes = [];
    Console.WriteLine("skipped ProviderTests: PdfPig is absent; set PDFPIG to a folder with its assemblies");
#endif
}

const BindingFlags Declared = BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly;
foreach (MethodInfo test in classes.SelectMany(type => type.GetMethods(Declared)))
{
    string name = $"{test.DeclaringType!.Name}.{test.Name}";
    try
    {
        await (test.Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null) as Task ?? Task.CompletedTask);
        Console.WriteLine($"passed {name}");
    }
    catch (SkipException skip)
    {
        Console.WriteLine($"skipped {name}: {skip.Message}");
    }
    catch (Exception failure)
    {
        Console.WriteLine($"failed {name}: {failure}");
    }
}
