using UglyToad.PdfPig;

namespace Pdfbound.PdfPig;

/// <summary>What an extraction gave.</summary>
/// <param name="Value">What the caller's function returned.</param>
/// <param name="Repairs">The faults that decoding got past. If one loses data, the value may lack some.</param>
/// <param name="DecodedBytes">The bytes charged to the budget.</param>
public sealed record Extraction<T>(T Value, IReadOnlyList<Repair> Repairs, long DecodedBytes);

/// <summary>
/// Runs an extraction with PdfPig under one budget. The file is priced before PdfPig starts. A limit is thrown
/// as a <see cref="LimitException"/>, even where PdfPig swallows it. Other exceptions of PdfPig's pass through.
/// </summary>
public static class BoundedPdf
{
    /// <summary>
    /// Extracts on this thread, under a budget of its own. The deadline and the token are seen whenever a
    /// stream is decoded; only a <see cref="Gate"/> frees the caller while PdfPig itself is busy.
    /// </summary>
    /// <param name="file">The PDF file.</param>
    /// <param name="extract">The work. It must finish it, since the document is closed afterwards.</param>
    /// <param name="settings">The limits.</param>
    /// <param name="configure">Sets PdfPig's options. A filter provider that it sets supplies the image codecs.</param>
    /// <param name="cancellationToken">Stops the decoding.</param>
    public static Extraction<T> Extract<T>(
        ReadOnlyMemory<byte> file, Func<PdfDocument, T> extract, Settings? settings = null,
        Action<ParsingOptions>? configure = null, CancellationToken cancellationToken = default)
    {
        using var budget = new Budget(settings, cancellationToken);
        return Extract(file, extract, budget, configure);
    }

    /// <summary>Extracts on this thread, under a budget of the caller's.</summary>
    public static Extraction<T> Extract<T>(
        ReadOnlyMemory<byte> file, Func<PdfDocument, T> extract, Budget budget, Action<ParsingOptions>? configure = null)
    {
        ArgumentNullException.ThrowIfNull(extract);
        ArgumentNullException.ThrowIfNull(budget);
        var options = new ParsingOptions();
        configure?.Invoke(options);
        using var provider = new BoundedFilterProvider(budget, options.FilterProvider);
        options.FilterProvider = provider;

        T value;
        try
        {
            provider.Open(file, [options.Password, .. options.Passwords ?? []]);
            using PdfDocument document = PdfDocument.Open(file, options);
            value = extract(document);
        }
        catch (Exception thrown) when (thrown is not LimitException)
        {
            // PdfPig may have failed for want of a stream that was refused.
            provider.ThrowIfRefused();
            throw;
        }

        provider.ThrowIfRefused();
        return new Extraction<T>(value, provider.Repairs, budget.DecodedBytes);
    }

    /// <summary>
    /// Extracts as a job of the gate. The file's bytes must stay as they are even after a timeout or a
    /// cancellation, since the job may still be reading them.
    /// </summary>
    /// <exception cref="TooManyRequestsException">Every permit is taken. Nothing was started.</exception>
    public static Task<Extraction<T>> ExtractAsync<T>(
        this Gate gate, ReadOnlyMemory<byte> file, Func<PdfDocument, T> extract,
        Action<ParsingOptions>? configure = null, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(gate);
        return gate.RunAsync(budget => Extract(file, extract, budget, configure), cancellationToken);
    }
}
