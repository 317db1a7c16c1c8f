using System.Text;
using System.Text.Json;
using Pdfbound;

namespace Tests;

internal static class DocumentTests
{
    public static async Task TheManualsExampleFindsTheFirstPagesContent()
    {
        string printed = await Files.Printed(Manual3.Example.Run, Files.Fixture("pdfs/good-plain.pdf"));
        Assert.Equal("BT /F1 24 Tf 72 720 Td (Plain) Tj ET", printed);
        Assert.Equal(printed, await Files.Printed(Released3.Example.Run, Files.Fixture("pdfs/good-plain.pdf")));
    }

    public static void ADocumentCountsWhatItsLookupsDecode()
    {
        using var budget = new Budget();
        using Document document = Document.Open(Files.Fixture("pdfs/good-large-object-stream.pdf"), budget);
        document.GetObject(3);
        Assert.That(document.LookupBytes is >= 45_259_330 and < 47_000_000);
        Assert.That(document.PeakBufferBytes is > 1 << 20 and < 9 << 20);
    }

    public static async Task OddlyBuiltFilesGiveTheirObjects()
    {
        foreach ((string path, JsonElement answers) in Files.Cases(Files.Fixture("documents/structure")))
        {
            // Only the check finds a stream that no table lists.
            if (answers.Text("flag") == "--upload")
            {
                continue;
            }

            using var budget = new Budget(new Settings { Lenient = answers.Text("flag") is not null });
            using Document document = Document.Open(path, budget);
            foreach (JsonElement answer in answers.GetProperty("objects").EnumerateArray())
            {
                long number = answer.GetProperty("object").GetInt64();
                if (answer.GetProperty("packed").GetBoolean())
                {
                    Assert.Equal(answer.Text("sha256"), Files.Sha256(document.GetObjectText(number)), path);
                    continue;
                }

                Assert.Equal(answer.Text("sha256"), Files.Sha256(document.Decode(number).Bytes), path);
                using var output = new MemoryStream();
                await using DecodeStream stream = document.OpenStream(number);
                await stream.CopyToAsync(output, 100);
                Assert.Equal(answer.Text("sha256"), Files.Sha256(output.ToArray()), path);
            }
        }
    }

    public static void ValuesOfEveryKind()
    {
        string deep = new string('[', 400) + new string(']', 400);
        byte[] file = Encoding.Latin1.GetBytes($"%PDF-1.7\n1 0 obj [/A#ff <ff00> 2 0 R (2 0 R)] endobj 2 0 obj {deep} endobj");
        using var budget = new Budget();
        using Document document = Document.Open(file, budget);
        JsonElement items = document.GetObject(1);
        Assert.Equal(("A\u00ff", "FF00", 2), (items[0].AsName(), Convert.ToHexString(items[1].AsBytes()!), items[2].AsReference()));
        Assert.Equal(null, items[3].AsReference());
        Assert.Equal(deep, document.Resolve(items[2]).GetRawText());
        Assert.Equal(JsonValueKind.Null, document.GetObject(3).ValueKind);
        Assert.Equal(Outcome.NotFound, Assert.Throws<PdfboundException>(() => document.Decode(1)).Outcome);
        Assert.That(document.Repairs.Single().Message.Contains("rebuilt"));
    }

    public static void ALongStreamComesInChunksUntilTheLimit()
    {
        using var budget = new Budget(new Settings { MaxDecoded = 1 << 20 });
        using Document document = Document.Open(Files.Encrypted("bad-expand-content.pdf"), budget);
        Assert.That(document.IsEncrypted);
        JsonElement pages = document.Resolve(document.Resolve(document.GetTrailer().GetProperty("Root")).GetProperty("Pages"));
        long content = document.Resolve(pages.GetProperty("Kids")[0]).GetProperty("Contents").AsReference()!.Value;
        Assert.That(document.GetStreamNumbers().Contains(content));
        using DecodeStream stream = document.OpenStream(content);
        byte[] start = new byte[200_000];
        stream.ReadExactly(start);
        Assert.Equal("BT /F1 24 Tf (Sealed) Tj ET", Encoding.ASCII.GetString(start).TrimEnd());
        Assert.Equal(Outcome.DecodedSizeLimit, Assert.Throws<LimitException>(stream.ReadAll).Outcome);
        Assert.Throws<LimitException>(stream.ReadAll);
    }

    /// <summary>The file is good-small.pdf, after <c>qpdf --encrypt sésame owner 256</c>.</summary>
    public static void APasswordIsAskedForAndTaken()
    {
        string path = Path.Combine(Files.Checkout, "hosts", "dotnet", "Tests", "locked.pdf");
        using var budget = new Budget();
        Assert.Throws<PasswordException>(() => Document.Open(path, budget));
        Assert.Throws<PasswordException>(() => Document.Open(path, budget, "wrong"));
        Assert.That(PdfCheck.Run(path).NeedsPassword);
        Assert.Equal(Outcome.Ok, PdfCheck.Run(path, options: new() { Password = "s\u00e9same" }).Outcome);
        using Document document = Document.Open(path, budget, "s\u00e9same");
        Assert.That(document.GetStreamNumbers().Any(number => document.Decode(number).Bytes.AsSpan().IndexOf("Hello"u8) >= 0));
    }

    public static void AnImageHasItsOwnLimit()
    {
        string path = Files.Fixture("documents/images/fax-as-content.pdf");
        using Budget usual = new(), roomy = new(new Settings { MaxImage = 450_000_000 });
        using Document refused = Document.Open(path, usual), passed = Document.Open(path, roomy);
        Assert.Equal(Outcome.ImageSizeLimit, Assert.Throws<LimitException>(() => refused.MeasureImage(4)).Outcome);
        Assert.Equal(new ImageSize(60_000, 60_000, 450_000_000), passed.MeasureImage(4));
        Assert.Equal("CCITTFaxDecode", passed.Decode(4).StopsAt);
    }
}
