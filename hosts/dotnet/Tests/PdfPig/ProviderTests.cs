using System.Text;
using System.Text.Json;
using Pdfbound;
using Pdfbound.PdfPig;
using UglyToad.PdfPig;

namespace Tests;

internal static class ProviderTests
{
    private static readonly Settings Patient = new() { Timeout = Timeout.InfiniteTimeSpan };

    public static async Task TheManualsOpeningExampleExtractsAndRefuses()
    {
        Assert.Equal("Hello from pdfbound", await Files.Printed(Manual1.Example.Run, Files.Fixture("pdfs/good-small.pdf")));
        Assert.Equal("Hello from pdfbound", await Files.Printed(Released1.Example.Run, Files.Fixture("pdfs/good-small.pdf")));
        string printed = await Files.Printed(Manual1.Example.Run, Files.Fixture("pdfs/bad-expand-many-streams.pdf"));
        Assert.Equal("refused: decoded-size-limit", printed);
    }

    public static void RealFilesGiveThePlainText()
    {
        var different = new List<string>();
        int compared = 0;
        string[] folders = ["corpus", "documents/real", "documents/ordinary"];
        string[] paths = [.. folders.SelectMany(folder => Files.Pdfs(Files.Shared(folder)))];
        foreach (string path in paths)
        {
            byte[] file = File.ReadAllBytes(path);
            if (Attempt(() => Plain(file, Text)) is (string plain, null))
            {
                compared++;
                (string? guarded, Exception? failure) = Attempt(() => BoundedPdf.Extract(file, Text, Patient).Value);
                if (guarded != plain)
                {
                    different.Add($"{Path.GetFileName(path)} ({plain.Length} and {guarded?.Length} characters) {failure?.Message}");
                }
            }
        }

        Console.WriteLine($"  plain PdfPig reads {compared} of {paths.Length} files");
        Assert.That(compared > paths.Length * 3 / 4);
        Assert.Equal("", string.Join('\n', different));
    }

    public static void RealFaxImagesAreThePlainOnes()
    {
        static string Faxes(PdfDocument pdf) => string.Join(' ', pdf.GetPage(1).GetImages()
            .Where(image => image.ImageDictionary.ToString().Contains("/CC"))
            .Select(image => image.TryGetPng(out byte[]? png) ? Files.Sha256(png) : "none"));
        int compared = 0;
        foreach (string path in Files.Pdfs(Files.Shared("corpus")))
        {
            byte[] file = File.ReadAllBytes(path);
            if (file.AsSpan().IndexOf("/CCITTFaxDecode"u8) >= 0 && Attempt(() => Plain(file, Faxes)) is ({ Length: > 0 } plain, null))
            {
                compared++;
                Assert.Equal(plain, BoundedPdf.Extract(file, Faxes, Patient).Value, path);
            }
        }

        Assert.That(compared > 0);
    }

    public static void EveryFixtureThatExpandsEndsAsItsLimit()
    {
        foreach (string path in Files.Pdfs(Files.Fixture("pdfs"), "bad-expand-*.pdf"))
        {
            Assert.Equal(Outcome.DecodedSizeLimit, LimitOf(File.ReadAllBytes(path), Patient), path);
        }

        Assert.Equal(Outcome.WorkLimit, LimitOf(File.ReadAllBytes(Files.Fixture("pdfs/bad-slow-fixed-blocks.pdf")), Patient));
    }

    public static void CostlyFilesAreRefusedBeforePdfPigStartsAndLeaveNoPermitTaken()
    {
        using var gate = new Gate(Patient);
        string Started(PdfDocument pdf) => throw new InvalidOperationException("PdfPig has started");
        foreach (string path in Files.Pdfs(Files.Shared("documents/amplified")))
        {
            Assert.Throws<LimitException>(() => gate.ExtractAsync(File.ReadAllBytes(path), Started));
        }

        foreach (string path in Files.Pdfs(Files.Shared("documents/misread")))
        {
            var refusal = Assert.Throws<PdfboundException>(() => gate.ExtractAsync(File.ReadAllBytes(path), Started));
            Assert.That(refusal is LimitException or AmbiguousException, path);
        }

        Assert.Equal(new GateCounts(0, 0, 0), gate.Counts);
    }

    public static void RingsThatDrawNothingDoNotOverflowTheStack()
    {
        static byte[] With(string resources, string sixth) => Encoding.Latin1.GetBytes(
            Encoding.Latin1.GetString(Pdf("", "", (sixth, []))).Replace("/XObject", $"{resources} /XObject").Replace("BT /F1", "0 g /F1"));
        const string Ring = "/FunctionType 3 /Domain [0 1] /Bounds [] /Encode [0 1] /Functions [6 0 R]";
        const string Shading = "/Shading <</A <</ShadingType 2 /ColorSpace /DeviceGray /Coords [0 0 1 1] /Function 6 0 R>> >>";
        Assert.Equal(Outcome.DrawingLimit, LimitOf(With(Shading, Ring), Patient));

        byte[] tint = With("/ColorSpace <</DefaultGray [/Separation /Black /DeviceGray 6 0 R]>>", "/FunctionType 2 /Domain [0 1] /N 1");
        bool isMended = typeof(PdfDocument).Assembly.GetName().Version >= new Version(0, 1, 16);
        (string? text, Exception? failure) = Attempt(() => BoundedPdf.Extract(tint, Text, Patient).Value);
        Assert.That(isMended ? text == "Hello" : failure is LimitException, $"{text} {failure}");
    }

    public static void OneStreamMayHaveTheWholeBudgetUnlessMaxStreamIsSet()
    {
        byte[] file = File.ReadAllBytes(Files.Fixture("pdfs/good-large-object-stream.pdf"));
        Assert.Equal(Plain(file, Text), BoundedPdf.Extract(file, Text, Patient).Value);
        Assert.Equal(Outcome.ObjectSizeLimit, LimitOf(file, Patient with { MaxStream = 32 << 20 }));
    }

    public static void AStreamThatPdfPigDecodesAgainIsChargedOnce()
    {
        byte[] content = Encoding.ASCII.GetBytes("BT /F1 9 Tf (World) Tj ET".PadRight(100_000));
        byte[] file = Pdf("", "6 0 R 6 0 R", ("/Filter /Fl", Files.Zlib(content)));
        string Often(PdfDocument pdf) => Enumerable.Range(0, 20).Select(_ => Text(pdf)).Last();
        Extraction<string> text = BoundedPdf.Extract(file, Often, Patient with { MaxDecoded = 1 << 20 });
        Assert.Equal(("HelloWorldWorld", content.Length), (text.Value, (int)text.DecodedBytes));
    }

    public static void AFaxImageHasThePlainColourSpaceAndIsStillCharged()
    {
        static string Fax(PdfDocument pdf)
        {
            var image = pdf.GetPage(1).GetImages().Single();
            Assert.That(image.TryGetPng(out byte[]? png));
            return $"{image.ColorSpaceDetails?.GetType().Name} {Files.Sha256(png)}";
        }

        const string Image = "/Subtype /Image /Width 80 /Height 8 /BitsPerComponent 1 /ColorSpace /DeviceGray";
        const string Parameters = "<</K -1 /Columns 80>>";
        foreach (string filter in (string[])[$"/CCF /DecodeParms {Parameters}", $"[/CCF] /DecodeParms [{Parameters}]"])
        {
            byte[] file = Pdf("", "7 0 R", ($"{Image} /Filter {filter}", [0xff]));
            Extraction<string> guarded = BoundedPdf.Extract(file, Fax, Patient);
            Assert.Equal((Plain(file, Fax), true), (guarded.Value, guarded.DecodedBytes >= 80));
        }
    }

    public static void OnlyContentWithNoZlibHeaderIsTakenAsItIsStored()
    {
        byte[] content = "BT /F1 9 Tf (World) Tj ET"u8.ToArray();
        Assert.Equal("HelloWorld", BoundedPdf.Extract(Pdf("", "6 0 R", ("/Filter /Fl", content)), Text, Patient).Value);
        byte[] behindHeader = Pdf("", "6 0 R", ("/Filter /Fl", [0x78, 0x9c, 0xff, 0x20, .. content]));
        Assert.Equal("Hello", BoundedPdf.Extract(behindHeader, Text, Patient).Value);
    }

    public static void AFaxThatExpandsIsRefusedBeforeItIsDecoded()
    {
        byte[] file = File.ReadAllBytes(Files.Fixture("documents/images/fax-as-content.pdf"));
        Assert.Equal(Outcome.ImageSizeLimit, LimitOf(file, Patient));
        Assert.Equal(Outcome.DecodedSizeLimit, LimitOf(file, Patient with { MaxImage = 1 << 30 }));
    }

    public static void ACrossReferenceStreamThatOnlyRecoveryFindsIsPriced()
    {
        foreach (string type in (string[])["/XRef", "/X#52ef /Decoy /XRef"])
        {
            byte[] file = Pdf("", "", ($"/Type {type} /W [1 1 1] /Size 1 /Filter /Fl", Files.Zlib(new byte[2 << 20])));
            Assert.Equal(Outcome.DecodedSizeLimit, LimitOf(file, Patient with { MaxDecoded = 1 << 20 }));
        }
    }

    public static void ALimitThatPdfPigSwallowsInAFontIsStillTheResult()
    {
        byte[] file = Pdf("/FontDescriptor <</FontName /A /Flags 32 /FontFile 6 0 R>>", "", ("/Filter /Fl", Files.Zlib(new byte[2 << 20])));
        using var budget = new Budget(Patient with { MaxStream = 1 << 20 });
        string? text = null;
        var limit = Assert.Throws<LimitException>(() => BoundedPdf.Extract(file, pdf => text = Text(pdf), budget));
        Assert.Equal((Outcome.ObjectSizeLimit, "Hello"), (limit.Outcome, text));
    }

    public static void DamageIsRepairedAndReportedUnlessTheSettingsAreStrict()
    {
        byte[] content = Files.Zlib("BT /F1 9 Tf (World) Tj ET"u8.ToArray());
        content[^1] ^= 1;
        byte[] file = Pdf("", "6 0 R", ("/Filter /FlateDecode", content));
        Extraction<string> lenient = BoundedPdf.Extract(file, Text, Patient);
        Assert.Equal("HelloWorld", lenient.Value);
        Assert.That(lenient.Repairs.Any(repair => repair.Message.Contains("checksum")));
        Assert.Throws<DamagedException>(() => BoundedPdf.Extract(file, Text, Patient with { Lenient = false }));
    }

    public static void ChainsAndTheirParametersAreFollowed()
    {
        byte[] hex = Encoding.ASCII.GetBytes(Convert.ToHexString(Files.Zlib("\0BT /F1 9 Tf (World) Tj ET"u8.ToArray())) + ">");
        byte[] file = Pdf("", "6 0 R", ("/Filter [/AHx /Fl] /DecodeParms [null <</Predictor 12 /Columns 25>>]", hex));
        Assert.Equal("HelloWorld", BoundedPdf.Extract(file, Text, Patient with { Lenient = false }).Value);
        file = Pdf("", "6 0 R", ($"/Filter [{string.Concat(Enumerable.Repeat("/AHx", 17))}]", hex));
        Assert.Equal(Outcome.StructureLimit, LimitOf(file, Patient));
    }

    public static void TheTextCasesGiveTheirWords()
    {
        foreach ((string path, JsonElement answer) in Files.Cases(Files.Shared("documents/text")))
        {
            // The others are about PdfPig's own parsing of content, which no provider sees.
            if (answer.Text("name") is "repeated-page" or "book-in-one-object-stream")
            {
                string text = BoundedPdf.Extract(File.ReadAllBytes(path), Text, Patient).Value;
                Assert.Equal(answer.Text("words"), text.Replace('\n', ' '), path);
            }
        }
    }

    public static void APasswordReachesBothReaders()
    {
        byte[] file = File.ReadAllBytes(Path.Combine(Files.Checkout, "hosts", "dotnet", "Tests", "locked.pdf"));
        string text = BoundedPdf.Extract(file, Text, Patient, options => options.Passwords = ["wrong", "s\u00e9same"]).Value;
        Assert.Equal("Hello from pdfbound", text);
        Assert.Throws<PasswordException>(() => BoundedPdf.Extract(file, Text, Patient));
    }

    private static string Text(PdfDocument pdf) => string.Join('\n', pdf.GetPages().Select(page => page.Text));

    private static string Plain(byte[] file, Func<PdfDocument, string> extract)
    {
        using PdfDocument pdf = PdfDocument.Open(file);
        return extract(pdf);
    }

    private static Outcome LimitOf(byte[] file, Settings settings) =>
        Assert.Throws<LimitException>(() => BoundedPdf.Extract(file, Text, settings)).Outcome;

    private static (string? Text, Exception? Failure) Attempt(Func<string> work)
    {
        try
        {
            return (work(), null);
        }
        catch (Exception failure)
        {
            return (null, failure);
        }
    }

    /// <summary>A page that says Hello, with more for its font and its contents, and with a stream as object 6, which 7 draws.</summary>
    private static byte[] Pdf(string font, string contents, (string Dictionary, byte[] Data) stream) => Encoding.Latin1.GetBytes($"""
        %PDF-1.7
        1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
        2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
        3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 9 9] /Resources <</Font <</F1 4 0 R>> /XObject <</X 6 0 R>> >> /Contents [5 0 R {contents}]>> endobj
        4 0 obj <</Type /Font /Subtype /Type1 /BaseFont /A /Encoding /WinAnsiEncoding /FirstChar 0 /LastChar 0 /Widths [1] {font}>> endobj
        5 0 obj <</Length 25>> stream
        BT /F1 9 Tf (Hello) Tj ET
        endstream endobj
        6 0 obj <<{stream.Dictionary} /Length {stream.Data.Length}>> stream
        {Encoding.Latin1.GetString(stream.Data)}
        endstream endobj
        7 0 obj <</Length 6>> stream
         /X Do
        endstream endobj
        trailer <</Root 1 0 R /Size 8>>
        %%EOF
        """);
}
