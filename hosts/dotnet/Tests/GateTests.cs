using Pdfbound;

namespace Tests;

/// <summary>Jobs wait on latches, so no test depends on how fast the machine is.</summary>
internal static class GateTests
{
    private static readonly Settings Patient = new() { Timeout = Timeout.InfiniteTimeSpan };

    public static void AJobThatIgnoresItsDeadlineKeepsItsPermit()
    {
        using var gate = new Gate(new Settings { Workers = 1, Timeout = TimeSpan.FromSeconds(1) });
        using var latch = new SemaphoreSlim(0);
        var late = Assert.Throws<LimitException>(() => gate.RunAsync(_ => latch.Wait(Timeout.Infinite)));
        Assert.Equal(Outcome.ExtractionTimeout, late.Outcome);
        bool started = false;
        var refusal = Assert.Throws<TooManyRequestsException>(() => gate.RunAsync(_ => started = true));
        Assert.Equal((false, false, new GateCounts(1, 1, 1)), (started, refusal.Outcome.IsLimit(), gate.Counts));
        latch.Release();
        AwaitIdle(gate);
        Assert.Equal((3, new GateCounts(0, 0, 1)), (gate.RunAsync(_ => 3).Result, gate.Counts));
    }

    public static async Task OfEightSubmittersTwoRunAndSixAreRefused()
    {
        using var gate = new Gate(Patient with { Workers = 2 });
        using var latch = new SemaphoreSlim(0);
        using var both = new Barrier(3);
        bool Job(Budget budget) => both.SignalAndWait(Timeout.Infinite) && latch.Wait(Timeout.Infinite);
        List<Task<bool>> jobs = [.. Enumerable.Range(0, 8).Select(_ => Task.Run(() => gate.RunAsync(Job)))];
        both.SignalAndWait();
        while (jobs.Count > 2)
        {
            Task<bool> refused = await Task.WhenAny(jobs);
            Assert.Throws<TooManyRequestsException>(() => refused);
            jobs.Remove(refused);
        }

        Assert.Equal(new GateCounts(2, 0, 6), gate.Counts);
        latch.Release(2);
        Assert.That(await Task.WhenAll(jobs) is [true, true]);
        Assert.Equal(new GateCounts(0, 0, 6), gate.Counts);
    }

    public static void CancellingFreesTheCallerAndStopsTheDecoding()
    {
        using var gate = new Gate(Patient);
        using var latch = new SemaphoreSlim(0);
        using var cancel = new CancellationTokenSource();
        Exception? seen = null;
        Exception Job(Budget budget)
        {
            cancel.CancelAfter(0);
            latch.Wait();
            return seen = Assert.Throws<OperationCanceledException>(() => budget.Decode("data"u8));
        }

        Assert.Equal(cancel.Token, Assert.Throws<OperationCanceledException>(() => gate.RunAsync(Job, cancel.Token)).CancellationToken);
        Assert.Equal(new GateCounts(1, 1, 0), gate.Counts);
        latch.Release();
        AwaitIdle(gate);
        Assert.That(seen is not null);
    }

    public static void ALimitThatTheJobSwallowsOrWrapsIsStillTheResult()
    {
        using var gate = new Gate(Patient with { MaxDecoded = 1 << 20 });
        byte[] raw = Files.Zlib(new byte[2 << 20]);
        Exception Swallow(Budget budget) => Assert.Throws<Exception>(() => budget.Decode(raw, "Fl"));
        int Wrap(Budget budget) => throw new FormatException("the parser's own", Swallow(budget));
        Assert.Equal(Outcome.DecodedSizeLimit, Assert.Throws<LimitException>(() => gate.RunAsync(Swallow)).Outcome);
        Assert.Equal(Outcome.DecodedSizeLimit, Assert.Throws<LimitException>(() => gate.RunAsync(Wrap)).Outcome);
    }

    public static void AJobsOwnExceptionPassesThroughAndGivesThePermitBack()
    {
        using var gate = new Gate(Patient);
        Assert.Throws<TimeoutException>(() => gate.RunAsync<int>(_ => throw new TimeoutException()));
        Assert.Throws<ArgumentException>(() => gate.RunAsync(async _ => await Task.Yield()));
        Assert.Equal(new GateCounts(0, 0, 0), gate.Counts);
    }

    private static void AwaitIdle(Gate gate) => SpinWait.SpinUntil(() => gate.Counts.Running == 0);
}
