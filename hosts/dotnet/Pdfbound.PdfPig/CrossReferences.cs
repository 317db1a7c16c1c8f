using System.Text.Json;
using UglyToad.PdfPig;

namespace Pdfbound.PdfPig;

/// <summary>
/// Prices a file's cross-reference data before PdfPig reads it.
/// </summary>
/// <remarks>
/// Opening the file as a <see cref="Document"/> bounds the table, and the streams that lead to it. PdfPig
/// 0.1.15 needs more: it decodes cross-reference streams past any provider, and when it finds a table
/// broken it decodes every one in the file. Each of those has the name <c>/XRef</c>. So if the file has
/// that name more often than it lists such streams, all of its streams are priced, by the check.
/// </remarks>
internal static class CrossReferences
{
    private static readonly bool BypassesProvider = typeof(PdfDocument).Assembly.GetName().Version < new Version(0, 1, 16);

    /// <summary>Returns the repairs of the file's structure.</summary>
    public static IReadOnlyList<Repair> Price(ReadOnlyMemory<byte> file, Budget budget, string[] passwords)
    {
        int named = BypassesProvider ? CountNames(file.Span) : 0;
        for (int tried = 0; ; tried++)
        {
            string? password = passwords.ElementAtOrDefault(tried);
            try
            {
                using Document document = Document.Open(file, budget, password);
                if (named > 0 && !PricesListed(document, named))
                {
                    PriceAll(file, budget, password);
                }

                return document.Repairs;
            }
            catch (PasswordException) when (tried + 1 < passwords.Length)
            {
                // The next password may open it.
            }
            catch (PdfboundException fault) when (named == 0 && fault is DamagedException or UnsupportedException)
            {
                // Nothing is left unpriced, so PdfPig may still try.
                return [];
            }
        }
    }

    /// <summary>Decodes the listed cross-reference streams, and says whether there are as many as that.</summary>
    private static bool PricesListed(Document document, int wanted)
    {
        try
        {
            // They are mostly at the end.
            foreach (long number in document.GetStreamNumbers().Reverse())
            {
                if (document.GetObject(number) is { ValueKind: JsonValueKind.Object } dictionary
                    && dictionary.TryGetProperty("Type", out JsonElement type) && type.AsName() == "XRef")
                {
                    // One that opening the file has paid for is not charged again.
                    document.Decode(number);
                    if (--wanted == 0)
                    {
                        return true;
                    }
                }
            }
        }
        catch (PdfboundException fault) when (fault is not LimitException)
        {
            // The check goes on past damage.
        }

        return false;
    }

    private static void PriceAll(ReadOnlyMemory<byte> file, Budget budget, string? password)
    {
        CheckReport report = PdfCheck.Run(file, budget, new CheckOptions { SizeOnly = true, Password = password });
        // Damage in a stream is PdfPig's to judge, but a check that never began has priced nothing.
        if (report.Outcome.IsLimit() || report.Streams.Count == 0)
        {
            report.ThrowIfRefused();
        }

        if (report.Streams.FirstOrDefault(stream => stream.Outcome.IsLimit()) is { } stopped)
        {
            throw new LimitException(stopped.Outcome, stopped.Error!);
        }
    }

    /// <summary>How often the name occurs, with any of its letters as a <c>#xx</c> escape.</summary>
    private static int CountNames(ReadOnlySpan<byte> file)
    {
        int count = 0;
        for (int slash; (slash = file.IndexOf((byte)'/')) >= 0;)
        {
            file = file[(slash + 1)..];
            bool isName = Skip(ref file, 'X', "#58"u8) && Skip(ref file, 'R', "#52"u8)
                && Skip(ref file, 'e', "#65"u8) && Skip(ref file, 'f', "#66"u8);
            // That is /XRefStm, a key of the trailer.
            if (isName && !file.StartsWith("S"u8))
            {
                count++;
            }
        }

        return count;
    }

    private static bool Skip(ref ReadOnlySpan<byte> text, char letter, scoped ReadOnlySpan<byte> escape)
    {
        int length = text.Length > 0 && text[0] == letter ? 1 : text.StartsWith(escape) ? escape.Length : 0;
        text = text[length..];
        return length > 0;
    }
}
