using System.Globalization;
using UglyToad.PdfPig.Filters;
using UglyToad.PdfPig.Tokens;

namespace Pdfbound.PdfPig;

/// <summary>Decodes the filters of a stream from <c>start</c> up to <c>end</c>, in one pass.</summary>
internal sealed class ChainFilter(BoundedFilterProvider provider, IReadOnlyList<NameToken> names, int start, int end)
    : IFilter
{
    private static readonly string[] Parameters = ["Predictor", "Colors", "BitsPerComponent", "Columns", "EarlyChange"];

    public bool IsSupported => true;

    public Memory<byte> Decode(
        Memory<byte> input, DictionaryToken streamDictionary, IFilterProvider filterProvider, int filterIndex)
    {
        // A caller that asks for this filter by itself knows its place in the stream's chain.
        int first = filterIndex - (end - 1 - start);
        var filters = new string[end - start];
        for (int place = 0; place < filters.Length; place++)
        {
            DictionaryToken parameters = DecodeParameterResolver.GetFilterParameters(streamDictionary, first + place);
            filters[place] = Spell(names[start + place].Data, parameters);
        }

        using Budget budget = provider.Guard.BudgetFor(input.Span, filters);
        DecodedData decoded;
        try
        {
            decoded = budget.DecodeLeniently(input.Span, filters);
        }
        catch (DamagedException damage) when (IsWronglyLabelled(input.Span, streamDictionary))
        {
            provider.NoteDamage([new Repair($"{damage.Message}; the stream was taken as it is stored", LosesData: true)]);
            budget.Charge(input.Length);
            return input;
        }
        catch (DamagedException damage)
        {
            provider.NoteDamage([new Repair($"{damage.Message}; the stream was taken as empty", LosesData: true)]);
            return Memory<byte>.Empty;
        }
        catch (UnsupportedException unknown)
        {
            provider.NoteDamage([new Repair($"{unknown.Message}; the stream was not read", LosesData: true)]);
            throw;
        }

        provider.NoteDamage(decoded.Repairs);
        return decoded.Bytes;
    }

    /// <summary>
    /// Whether this may be plain data that is labelled as Flate, which PdfPig's own filter hands on. That
    /// reading has been priced only where there is no zlib header, and never for an object stream.
    /// </summary>
    private bool IsWronglyLabelled(ReadOnlySpan<byte> input, DictionaryToken dictionary) =>
        names[0].Data is "FlateDecode" or "Fl" && input is [var method, _, _, ..] && method % 16 != 8
        && !dictionary.ContainsKey(NameToken.First);

    /// <summary>A filter as <c>NAME[,Key=Value...]</c>.</summary>
    private static string Spell(string name, DictionaryToken parameters)
    {
        // A name from a file can hold any character, and no filter's has others than these.
        string text = name.Length > 0 && name.All(char.IsAsciiLetterOrDigit) ? name : "?";
        foreach (string key in Parameters)
        {
            if (parameters.Data.TryGetValue(key, out IToken? token) && token is NumericToken number)
            {
                text += $",{key}={long.CreateSaturating(number.Data).ToString(CultureInfo.InvariantCulture)}";
            }
        }

        return text;
    }
}

/// <summary>Stands for a filter that a later <see cref="ChainFilter"/> applies.</summary>
internal sealed class PassThrough : IFilter
{
    public static readonly PassThrough Instance = new();

    public bool IsSupported => true;

    public Memory<byte> Decode(
        Memory<byte> input, DictionaryToken streamDictionary, IFilterProvider filterProvider, int filterIndex) => input;
}
