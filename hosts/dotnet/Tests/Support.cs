using System.IO.Compression;
using System.Security.Cryptography;
using System.Text.Json;

namespace Tests;

internal sealed class SkipException(string why) : Exception(why);

internal static class Assert
{
    public static void That(bool holds, [System.Runtime.CompilerServices.CallerArgumentExpression(nameof(holds))] string what = "")
    {
        if (!holds)
        {
            throw new InvalidOperationException(what);
        }
    }

    public static void Equal<T>(T expected, T actual, string where = "") =>
        That(EqualityComparer<T>.Default.Equals(expected, actual), $"expected {expected}, got {actual} {where}");

    public static T Throws<T>(Func<object?> work)
        where T : Exception
    {
        try
        {
            (work() as Task)?.GetAwaiter().GetResult();
        }
        catch (T thrown)
        {
            return thrown;
        }

        throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
    }
}

internal static class Files
{
    public static string Checkout { get; set; } = "";

    public static string CommandLine { get; set; } = "";

    public static string Fixture(string path) => Path.Combine(Checkout, "fixtures", path);

    public static string Encrypted(string name) => Path.Combine(Checkout, "tests", "parsers", "encrypted", name);

    /// <summary>A folder of ../shared. Without it the test is skipped, or fails under CI=true.</summary>
    public static string Shared(string path)
    {
        string folder = Path.GetFullPath(Path.Combine(Checkout, "..", "shared", path));
        if (Directory.Exists(folder))
        {
            return folder;
        }

        Assert.That(Environment.GetEnvironmentVariable("CI") != "true", $"../shared/{path} is missing");
        throw new SkipException($"../shared/{path} is absent");
    }

    public static string[] Pdfs(string folder, string pattern = "*.pdf")
    {
        string[] paths = [.. Directory.GetFiles(folder, pattern, SearchOption.AllDirectories).Order()];
        Assert.That(paths.Length > 0, $"{folder} has no {pattern}");
        return paths;
    }

    /// <summary>Each line of a folder's cases.jsonl, with the path of its file.</summary>
    public static List<(string Path, JsonElement Answer)> Cases(string folder)
    {
        var answers = File.ReadLines(Path.Combine(folder, "cases.jsonl")).Select(line => JsonSerializer.Deserialize<JsonElement>(line));
        var cases = answers.Select(answer => (Path.Combine(folder, $"{answer.Text("name")}.pdf"), answer)).ToList();
        Assert.That(cases.Count > 0);
        return cases;
    }

    public static string? Text(this JsonElement entry, string key) => entry.GetProperty(key).GetString();

    public static string Sha256(ReadOnlySpan<byte> bytes) => Convert.ToHexString(SHA256.HashData(bytes)).ToLowerInvariant();

    public static byte[] Zlib(byte[] bytes)
    {
        using var packed = new MemoryStream();
        using (var zlib = new ZLibStream(packed, CompressionLevel.Optimal))
        {
            zlib.Write(bytes);
        }

        return packed.ToArray();
    }

    public static byte[] ReadAll(this Stream stream)
    {
        using var all = new MemoryStream();
        stream.CopyTo(all, 1000);
        return all.ToArray();
    }

    /// <summary>What one of the manual's examples prints, given a file as its upload.pdf.</summary>
    public static async Task<string> Printed(Func<Task> example, string upload)
    {
        File.Copy(upload, "upload.pdf", overwrite: true);
        TextWriter console = Console.Out;
        using var printed = new StringWriter();
        Console.SetOut(printed);
        try
        {
            await example();
        }
        finally
        {
            Console.SetOut(console);
        }

        return printed.ToString().Trim();
    }
}
