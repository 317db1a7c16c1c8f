// `compare PATH...` prints a table, with a row for each file or folder. Every run is a new process
// (`plain FILE...` or `guarded FILE...`), since peak memory belongs to a process.

using System.Diagnostics;
using System.Text.Json;
using Pdfbound;
using Pdfbound.PdfPig;
using UglyToad.PdfPig;

if (args[0] != "compare")
{
    Console.WriteLine(JsonSerializer.Serialize(Measure(args[1..], guarded: args[0] == "guarded")));
    return;
}

Console.WriteLine($"PdfPig {typeof(PdfDocument).Assembly.GetName().Version}. † marks runs that end with an error.\n");
Console.WriteLine("| Input | Guarded | Plain | Time | Processor time |\n|---|--:|--:|--:|--:|");
foreach (string path in args[1..])
{
    // Of a folder, only the files that plain PdfPig reads count, so that both do the same work.
    string[] files = Directory.Exists(path) ? [.. Directory.GetFiles(path, "*.pdf").Order().Where(IsReadable)] : [path];
    // The two take turns, so that a change in the machine's speed reaches both.
    int rounds = Directory.Exists(path) ? 3 : 1;
    var runs = Enumerable.Range(0, rounds).Select(_ => (Guarded: Spawn("guarded", files), Plain: Spawn("plain", files))).ToList();
    Cost guarded = runs.Select(run => run.Guarded).MinBy(cost => cost.ProcessorMs)!;
    Cost plain = runs.Select(run => run.Plain).MinBy(cost => cost.ProcessorMs)!;
    Console.WriteLine($"| `{Path.GetFileNameWithoutExtension(path)}` | {guarded} | {plain} "
        + $"| {guarded.WallMs / plain.WallMs:F2}× | {guarded.ProcessorMs / plain.ProcessorMs:F2}× |");
}

static bool IsReadable(string file) => Measure([file], guarded: false).Errors == 0;

static Cost Spawn(string mode, string[] files)
{
    const int LimitMs = 300_000;
    string[] arguments = [typeof(Cost).Assembly.Location, mode, .. files];
    using Process child = Process.Start(new ProcessStartInfo("dotnet", arguments) { RedirectStandardOutput = true })!;
    if (!child.WaitForExit(LimitMs))
    {
        child.Kill();
        throw new TimeoutException($"the {mode} run on {files[0]} took over {LimitMs} ms");
    }

    return JsonSerializer.Deserialize<Cost>(child.StandardOutput.ReadToEnd())!;
}

static Cost Measure(string[] files, bool guarded)
{
    using Process self = Process.GetCurrentProcess();
    TimeSpan before = self.TotalProcessorTime;
    var clock = Stopwatch.StartNew();
    int errors = 0;
    foreach (string file in files)
    {
        try
        {
            byte[] bytes = File.ReadAllBytes(file);
            _ = guarded ? BoundedPdf.Extract(bytes, Letters, new Settings()).Value : Plain(bytes);
        }
        catch (Exception)
        {
            errors++;
        }
    }

    clock.Stop();
    self.Refresh();
    double processorMs = (self.TotalProcessorTime - before).TotalMilliseconds;
    return new Cost(clock.Elapsed.TotalMilliseconds, processorMs, self.PeakWorkingSet64 >> 20, errors);
}

static int Plain(byte[] bytes)
{
    using PdfDocument pdf = PdfDocument.Open(bytes);
    return Letters(pdf);
}

static int Letters(PdfDocument pdf) => pdf.GetPages().Sum(page => page.Text.Length);

internal sealed record Cost(double WallMs, double ProcessorMs, long PeakMib, int Errors)
{
    public override string ToString() => $"{WallMs:N0} ms, {PeakMib:N0} MiB{(Errors > 0 ? " †" : "")}";
}
