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
        string[] paths = [.. Files.Pdfs(Files.Shared("corpus")), .. Files.Pdfs(Files.Shared("documents/real"))];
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
            // With room to hold a stream, only the document's limit is left to end it.
            Assert.Equal(Outcome.DecodedSizeLimit, LimitOf(File.ReadAllBytes(path), Patient with { MaxStream = 1 << 30 }), path);
            Assert.That(LimitOf(File.ReadAllBytes(path), Patient) is Outcome.DecodedSizeLimit or Outcome.ObjectSizeLimit, path);
        }

        Assert.Equal(Outcome.WorkLimit, LimitOf(File.ReadAllBytes(Files.Fixture("pdfs/bad-slow-fixed-blocks.pdf")), Patient));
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
        using var budget = new Budget(Patient with { MaxDecoded = 1 << 20 });
        string? text = null;
        var limit = Assert.Throws<LimitException>(() => BoundedPdf.Extract(file, pdf => text = Text(pdf), budget));
        Assert.Equal((Outcome.DecodedSizeLimit, "Hello"), (limit.Outcome, text));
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

    /// <summary>A page that says Hello, with more for its font and its contents, and with a stream as object 6.</summary>
    private static byte[] Pdf(string font, string contents, (string Dictionary, byte[] Data) stream) => Encoding.Latin1.GetBytes($"""
        %PDF-1.7
        1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
        2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
        3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 9 9] /Resources <</Font <</F1 4 0 R>> >> /Contents [5 0 R {contents}]>> endobj
        4 0 obj <</Type /Font /Subtype /Type1 /BaseFont /A /Encoding /WinAnsiEncoding /FirstChar 0 /LastChar 0 /Widths [1] {font}>> endobj
        5 0 obj <</Length 25>> stream
        BT /F1 9 Tf (Hello) Tj ET
        endstream endobj
        6 0 obj <<{stream.Dictionary} /Length {stream.Data.Length}>> stream
        {Encoding.Latin1.GetString(stream.Data)}
        endstream endobj
        trailer <</Root 1 0 R /Size 7>>
        %%EOF
        """);
}
