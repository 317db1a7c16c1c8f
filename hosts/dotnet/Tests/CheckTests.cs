using System.Diagnostics;
using System.IO.Compression;
using System.Text.Json.Nodes;
using Pdfbound;

namespace Tests;

internal static class CheckTests
{
    private static readonly string[] Limits =
        "decoded object image operations steps text page-text nesting saves codes values pixels".Split(' ');

    private static readonly string[] Flags =
        [.. Limits.Select(limit => $"--max-{limit}"), "--lenient", "--upload", "--password or --password-file"];

    private static readonly string[] RustNames =
        [.. Limits.Select(limit => $"max_{limit.Replace('-', '_')}"), "lenient", "upload", "password"];

    private static readonly string[] PropertyNames =
        [.. RustNames.Select(name => string.Concat(name.Split('_').Select(word => char.ToUpperInvariant(word[0]) + word[1..])))];

    public static async Task TheManualsExampleAcceptsAndRefuses()
    {
        Assert.Equal("accepted", await Files.Printed(Manual2.Example.Run, Files.Fixture("pdfs/good-small.pdf")));
        Assert.Equal("accepted", await Files.Printed(Released2.Example.Run, Files.Fixture("pdfs/good-small.pdf")));
        string printed = await Files.Printed(Manual2.Example.Run, Files.Fixture("pdfs/bad-expand-flate.pdf"));
        Assert.That(printed.StartsWith("decoded-size-limit: ", StringComparison.Ordinal), printed);
    }

    public static void AnUploadWhoseChecksumFailsIsDamaged() =>
        Assert.Equal(Outcome.Damaged, PdfCheck.Run(Files.Fixture("cases/flate-adler-wrong.pdf")).Outcome);

    public static void TheFixturesGiveTheCommandLinesReports()
    {
        string[] paths = [.. Files.Pdfs(Files.Fixture("cases")), .. Files.Pdfs(Files.Fixture("documents/images"))];
        SameReports(paths, new CheckOptions { Upload = false, Sha256 = true }, "--sha256");
        SameReports(paths, new CheckOptions { Upload = false, SizeOnly = true }, "--size-only");
    }

    public static void TheSharedFilesGiveTheCommandLinesReports()
    {
        string[] paths = Files.Pdfs(Files.Shared(""));
        SameReports(paths, new CheckOptions(), "--upload");
        SameReports(paths, new CheckOptions { Upload = false }, null);
    }

    public static async Task EveryKindOfSourceGivesTheSameReport()
    {
        string path = Files.Fixture("pdfs/good-updated.pdf");
        using FileStream stream = File.OpenRead(path);
        string expected = PdfCheck.Run(path).Json;
        Assert.Equal(expected, PdfCheck.Run(File.ReadAllBytes(path)).Json);
        Assert.Equal(expected, PdfCheck.Run(stream).Json);
        Assert.Equal(expected, (await PdfCheck.RunAsync(stream)).Json);
        Assert.Throws<FileNotFoundException>(() => PdfCheck.Run("absent.pdf"));
        Assert.Throws<ArgumentException>(() => PdfCheck.Run(new ZLibStream(stream, CompressionMode.Decompress)));
    }

    public static void TheReportIsTyped()
    {
        CheckReport report = PdfCheck.Run(Files.Fixture("documents/images/fax-as-content.pdf"));
        Assert.Equal(Outcome.ImageSizeLimit, Assert.Throws<LimitException>(() => Refuse(report)).Outcome);
        StreamReport stream = report.Streams.Single();
        Assert.Equal((4, true, "CCITTFaxDecode"), (stream.Number, stream.IsListed, stream.StopsAt));
        Assert.Equal(new ImageSize(60_000, 60_000, 450_000_000), stream.Image);
        Assert.Equal(Outcome.Damaged, PdfCheck.Run(Array.Empty<byte>()).Outcome);
    }

    public static void TheDrawingIsReportedAndLimited()
    {
        string path = Files.Fixture("pdfs/good-small.pdf");
        Drawing drawing = PdfCheck.Run(path).Drawing!;
        Assert.Equal((1, 5, 19), (drawing.Pages, drawing.Operations, drawing.TextBytes));
        Assert.Equal(new PageSize(612, 792), drawing.LargestPage);
        Assert.That(PdfCheck.Run(path, new Settings { MaxOperations = 5, MaxPageText = 19 }).IsAccepted);
        CheckReport report = PdfCheck.Run(path, new Settings { MaxPageText = 18 });
        Assert.Equal(Outcome.DrawingLimit, Assert.Throws<LimitException>(() => Refuse(report)).Outcome);
        Assert.That(report.Error!.Contains("raise MaxPageText", StringComparison.Ordinal), report.Error);
    }

    public static void CancellationThrowsAndADeadlineIsReported()
    {
        string path = Files.Fixture("pdfs/bad-expand-nested-flate.pdf");
        var roomy = new Settings { MaxDecoded = 1L << 40, Timeout = Timeout.InfiniteTimeSpan };
        using var cancel = new CancellationTokenSource(10);
        var cancelled = Assert.Throws<OperationCanceledException>(() => PdfCheck.Run(path, roomy, null, cancel.Token));
        Assert.Equal(cancel.Token, cancelled.CancellationToken);
        Assert.Equal(Outcome.ExtractionTimeout, PdfCheck.Run(path, roomy with { Timeout = TimeSpan.FromMilliseconds(10) }).Outcome);
    }

    private static object? Refuse(CheckReport report)
    {
        report.ThrowIfRefused();
        return null;
    }

    private static void SameReports(string[] paths, CheckOptions options, string? flag)
    {
        // A busy machine must not end either side at its deadline.
        var settings = new Settings { Timeout = TimeSpan.FromSeconds(600) };
        string[] arguments = ["check", "--json", "--timeout", "600", .. flag is null ? [] : new[] { flag }, .. paths];
        using Process command = Process.Start(
            new ProcessStartInfo(Files.CommandLine, arguments) { RedirectStandardOutput = true, RedirectStandardError = true })!;
        command.BeginErrorReadLine();
        var different = new List<string>();
        foreach (string path in paths)
        {
            JsonObject expected = JsonNode.Parse(command.StandardOutput.ReadLine()!)!.AsObject();
            string? error = (string?)expected["error"];
            Assert.That(expected.Remove("file"));
            CheckReport report = PdfCheck.Run(path, settings, options);
            if (Respelt(expected.ToJsonString(), RustNames) != WithoutAdvice(report.Json)
                || Respelt(error ?? "", PropertyNames) != (report.Error ?? "")
                || (string?)expected["outcome"] != report.Outcome.Code())
            {
                different.Add(path);
            }
        }

        command.WaitForExit();
        Assert.Equal("", string.Join(' ', different), $"with the flag '{flag}'");
    }

    private static string Respelt(string text, string[] names) =>
        Flags.Zip(names).Aggregate(text, (done, pair) => done.Replace(pair.First, pair.Second, StringComparison.Ordinal));

    private static string WithoutAdvice(string json)
    {
        JsonObject report = JsonNode.Parse(json)!.AsObject();
        foreach (JsonNode? entry in report["streams"]!.AsArray().Append(report))
        {
            entry!.AsObject().Remove("advice");
        }

        return report.ToJsonString();
    }
}
