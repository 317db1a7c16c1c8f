using System.Text;
using Pdfbound.Native;

namespace Pdfbound;

/// <summary>What a check does besides decoding every listed stream.</summary>
public sealed record CheckOptions
{
    /// <summary>
    /// For files from strangers, and on by default. It accepts repairs that lose no data, refuses a file
    /// that lost some, limits each image, and decodes inline images and the streams that no table lists.
    /// </summary>
    public bool Upload { get; init; } = true;

    /// <summary>Counts without producing bytes where nothing needs them. Checksums are then not computed.</summary>
    public bool SizeOnly { get; init; }

    /// <summary>Hashes each stream's output.</summary>
    public bool Sha256 { get; init; }

    /// <summary>The user's or the owner's password. The empty one is always tried.</summary>
    public string? Password { get; init; }

    internal uint Flags =>
        (Upload ? Library.CheckUpload : 0) | (SizeOnly ? Library.CheckSizeOnly : 0) | (Sha256 ? Library.CheckSha256 : 0);

    /// <summary>The options, without the password.</summary>
    public override string ToString() => $"CheckOptions {{ Upload = {Upload}, SizeOnly = {SizeOnly}, Sha256 = {Sha256} }}";
}

/// <summary>
/// The check: decodes every stream of a file, keeps nothing, and reports. A file that is refused gives a
/// report too. It throws only for cancellation, a wrong argument, or a source that throws.
/// </summary>
public static class PdfCheck
{
    /// <summary>Checks a file under a budget of its own.</summary>
    public static CheckReport Run(
        PdfSource source, Settings? settings = null, CheckOptions? options = null,
        CancellationToken cancellationToken = default)
    {
        using var budget = new Budget(settings, cancellationToken);
        return Run(source, budget, options);
    }

    /// <summary>Checks a file under a budget of the caller's, such as a gate's.</summary>
    public static CheckReport Run(PdfSource source, Budget budget, CheckOptions? options = null)
    {
        ArgumentNullException.ThrowIfNull(source);
        ArgumentNullException.ThrowIfNull(budget);
        using Input input = source.Open();
        using NativeTask task = Start(input, budget, options ?? new());
        task.Run(input);
        return Finish(task, budget);
    }

    /// <summary>Checks a file under a budget of its own, and awaits each read.</summary>
    public static async Task<CheckReport> RunAsync(
        PdfSource source, Settings? settings = null, CheckOptions? options = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(source);
        using var budget = new Budget(settings, cancellationToken);
        using Input input = source.Open();
        using NativeTask task = Start(input, budget, options ?? new());
        await task.RunAsync(input, cancellationToken).ConfigureAwait(false);
        return Finish(task, budget);
    }

    private static NativeTask Start(Input input, Budget budget, CheckOptions options)
    {
        byte[] password = Encoding.UTF8.GetBytes(options.Password ?? "");
        Outcome outcome = Library.pdfbound_check(
            budget.Handle, input.Size, password, password.Length, options.Flags, out var handle, out var error);
        return new NativeTask(budget, outcome, handle, error);
    }

    private static CheckReport Finish(NativeTask task, Budget budget)
    {
        if (task.Answer.Outcome == Outcome.Cancelled)
        {
            budget.ThrowIfTripped();
        }

        return new CheckReport(task.ToText());
    }
}
