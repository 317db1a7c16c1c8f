using Pdfbound;

namespace Tests;

/// <summary>The guard by itself, which needs no PdfPig.</summary>
internal static class GuardTests
{
    private static readonly Settings Patient = new() { Timeout = Timeout.InfiniteTimeSpan };

    public static void ACostlyDrawingIsRefusedAndTripsTheBudget()
    {
        using var budget = new Budget(Patient);
        using var guard = new ParserGuard(budget);
        Assert.Throws<AmbiguousException>(() => guard.Admit(Files.Fixture("documents/misread/filter-twice.pdf")));
        var limit = Assert.Throws<LimitException>(
            () => guard.Admit(Files.Fixture("documents/amplified/fifteen-million-operations.pdf")));
        Assert.That(limit.Message.Contains("raise MaxOperations"), limit.Message);
        Assert.Equal(Outcome.DrawingLimit, Assert.Throws<LimitException>(() => budget.Decode("data"u8)).Outcome);
    }

    public static void EachPasswordIsTried()
    {
        string locked = Path.Combine(Files.Checkout, "hosts", "dotnet", "Tests", "locked.pdf");
        using var budget = new Budget(Patient);
        using var guard = new ParserGuard(budget);
        Assert.Throws<PasswordException>(() => guard.Admit(locked, "wrong"));
        Assert.Equal(0, guard.Admit(locked, "wrong", "s\u00e9same").Count);
    }

    public static void AStreamHasTheWholeBudgetAndIsChargedOnce()
    {
        const int Size = 40 << 20;
        byte[] raw = Files.Zlib(new byte[Size]);
        long DecodeFourTimes(Settings settings)
        {
            using var budget = new Budget(settings);
            using var guard = new ParserGuard(budget);
            guard.Admit(Files.Fixture("pdfs/good-small.pdf"));
            for (int request = 0; request < 4; request++)
            {
                using Budget own = guard.BudgetFor(raw, "Fl");
                Assert.Equal(Size, own.Decode(raw, "Fl").Bytes.Length);
            }

            return budget.DecodedBytes;
        }

        Assert.Equal(Size, DecodeFourTimes(Patient));
        var limit = Assert.Throws<LimitException>(() => DecodeFourTimes(Patient with { MaxStream = Patient.MaxStream }));
        Assert.Equal(Outcome.ObjectSizeLimit, limit.Outcome);
    }
}
