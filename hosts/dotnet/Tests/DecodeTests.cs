using System.Text.Json;
using Pdfbound;

namespace Tests;

internal static class DecodeTests
{
    public static void TheCasesGiveTheirAnswersWholeAndAsStreams()
    {
        foreach ((string path, JsonElement answer) in Files.Cases(Files.Fixture("cases")))
        {
            int offset = answer.GetProperty("offset").GetInt32();
            byte[] raw = File.ReadAllBytes(path)[offset..(offset + answer.GetProperty("length").GetInt32())];
            string[] filters = [.. answer.GetProperty("filters").EnumerateArray().Zip(answer.GetProperty("parms").EnumerateArray(), Spell)];
            foreach (string mode in (string[])["strict", "lenient"])
            {
                using var budget = new Budget(new Settings { Lenient = mode == "lenient" });
                using DecodeStream stream = DecodeStream.Create(new MemoryStream(raw), budget, filters);
                if (answer.Text(mode) == "error")
                {
                    Assert.Throws<DamagedException>(() => budget.Decode(raw, filters));
                    Assert.Throws<DamagedException>(stream.ReadAll);
                    Assert.Throws<DamagedException>(stream.ReadAll);
                    continue;
                }

                DecodedData whole = budget.Decode(raw, filters);
                string due = answer.Text(mode) == "partial" ? "min" : "decoded";
                int length = answer.GetProperty($"{due}_len").GetInt32();
                Assert.Equal(answer.Text($"{due}_sha256"), Files.Sha256(due == "min" ? whole.Bytes[..length] : whole.Bytes), path);
                Assert.Equal(answer.Text("strict") == "error", whole.Repairs.Count > 0, path);
                Assert.That(stream.ReadAll().SequenceEqual(whole.Bytes) && stream.Repairs.SequenceEqual(whole.Repairs), path);
                Assert.Equal((whole.Checksum, 0), (stream.Checksum, stream.Read(new byte[1])), path);
            }
        }
    }

    public static void ACallChoosesItsOwnSizeToHold()
    {
        byte[] photo = new byte[4000 * 3000 * 3], raw = Files.Zlib(photo);
        using var budget = new Budget();
        var refusal = Assert.Throws<LimitException>(() => budget.DecodeUpTo(raw, photo.Length - 1, "FlateDecode"));
        Assert.That(refusal.Message.Contains("which is 35999999 bytes", StringComparison.Ordinal), refusal.Message);
        Assert.That(budget.DecodeUpTo(raw, photo.Length, "FlateDecode").Bytes.SequenceEqual(photo));
    }

    public static async Task AStreamIsNotHeldAndExactlyTheLimitPasses()
    {
        const int Size = 1 << 20;
        byte[] raw = Files.Zlib(new byte[Size]);
        using var budget = new Budget(new Settings { MaxStream = 1 });
        using Budget exact = budget.CreateChild(Size), small = budget.CreateChild(Size - 1);
        using var output = new MemoryStream();
        await using DecodeStream stream = DecodeStream.Create(new MemoryStream(raw), exact, "FlateDecode");
        await stream.CopyToAsync(output);
        Assert.Equal((Size, Size, Checksum.Verified), (output.Length, budget.DecodedBytes, stream.Checksum));
        await using DecodeStream over = DecodeStream.Create(new MemoryStream(raw), small, "FlateDecode");
        Assert.Equal(Outcome.DecodedSizeLimit, Assert.Throws<LimitException>(over.ReadAll).Outcome);
        Assert.Equal(Outcome.ObjectSizeLimit, Assert.Throws<LimitException>(() => budget.Decode(raw, "Fl")).Outcome);
    }

    public static void MistakesAreNamed()
    {
        using var budget = new Budget();
        Assert.Throws<UnsupportedException>(() => budget.Decode([], "Flate"));
        Assert.That(Assert.Throws<ArgumentException>(() => budget.Decode([], "Fl,Column=4")).Message.Contains("Column"));
        Assert.That(Assert.Throws<ArgumentException>(() => new Budget(new Settings { MaxDecoded = 1 })).Message.Contains("64 KiB"));
        Assert.Equal("MaxDecoded", Assert.Throws<ArgumentException>(() => new Budget(new Settings { MaxDecoded = -1 })).ParamName);
        Assert.Throws<ArgumentException>(() => new Gate(new Settings { Workers = -1 }));
        Assert.Throws<ArgumentException>(() => new Gate(new Settings { Timeout = TimeSpan.Zero }));
        budget.Dispose();
        Assert.Throws<ObjectDisposedException>(() => budget.Decode([]));
    }

    public static void AnImageIsMeasuredFromItsData()
    {
        // The frame header of a grey JPEG of 30,000 by 30,000 pixels.
        byte[] jpeg = Convert.FromHexString("ffd8ffc0000b087530753001011100");
        using var roomy = new Budget(new Settings { MaxImage = 1L << 30 });
        Assert.Equal(new ImageSize(30_000, 30_000, 900_000_000), roomy.MeasureImage(jpeg, "DCTDecode", """{"Width":8}"""));
        Assert.Equal(null, roomy.MeasureImage(jpeg, null, "{}"));
        using var usual = new Budget();
        Assert.Equal(Outcome.ImageSizeLimit, Assert.Throws<LimitException>(() => usual.MeasureImage(jpeg, "DCT")).Outcome);
    }

    private static string Spell(JsonElement name, JsonElement parameters) => parameters.ValueKind == JsonValueKind.Null
        ? name.GetString()!
        : name.GetString() + string.Concat(parameters.EnumerateObject().Select(entry => $",{entry.Name}={entry.Value}"));
}
