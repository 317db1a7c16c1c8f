using System.Text.Json.Nodes;
using UglyToad.PdfPig;
using UglyToad.PdfPig.Filters;
using UglyToad.PdfPig.Tokens;

namespace Pdfbound.PdfPig;

/// <summary>An image codec that has no bound of its own. A stream is measured and charged before it gets there.</summary>
internal sealed class PricedCodec(BoundedFilterProvider provider, string name, IFilter codec) : IFilter
{
    /// <summary>PdfPig's CCITT filter allocates two integers for each column, even for no rows.</summary>
    private const int BytesPerColumn = 8;

    /// <summary>Nothing deeper than a profile's <c>/N</c>, in a colour space, bears on an image's size.</summary>
    private const int Depth = 4;

    public bool IsSupported => true;

    public IFilter Codec => codec;

    public Memory<byte> Decode(
        Memory<byte> input, DictionaryToken streamDictionary, IFilterProvider filterProvider, int filterIndex)
    {
        DictionaryToken parameters = DecodeParameterResolver.GetFilterParameters(streamDictionary, filterIndex);
        Memory<byte> globals = parameters.Data.GetValueOrDefault("JBIG2Globals") is StreamToken stream
            ? stream.Decode(provider)
            : default;
        string dictionaryJson = ToJson(streamDictionary, Depth)!.ToJsonString();
        string parametersJson = ToJson(parameters, Depth)!.ToJsonString();
        ImageSize image = provider.Budget.MeasureImage(input.Span, name, dictionaryJson, parametersJson, globals.Span)
            .GetValueOrDefault();
        using Budget budget = provider.Guard.BudgetFor(input.Span, name, dictionaryJson, parametersJson);
        budget.Charge(Math.Max(image.Bytes, Math.Min(image.Width, int.MaxValue) * BytesPerColumn));
        return codec.Decode(input, streamDictionary, filterProvider, filterIndex);
    }

    private static JsonNode? ToJson(IToken? token, int depth) => depth == 0 ? null : token switch
    {
        BooleanToken boolean => boolean.Data,
        NumericToken number => Math.Clamp(number.Data, long.MinValue, long.MaxValue),
        NameToken named => "/" + AsBytes(named.Data),
        ArrayToken array => new JsonArray([.. array.Data.Select(item => ToJson(item, depth - 1))]),
        DictionaryToken dictionary => new JsonObject(dictionary.Data
            .Where(entry => entry.Key.All(char.IsAscii))
            .Select(entry => KeyValuePair.Create(entry.Key, ToJson(entry.Value, depth - 1)))),
        StreamToken stream => ToJson(stream.StreamDictionary, depth),
        _ => null,
    };

    /// <summary>PdfPig reads names as UTF-8. None that bears on a size is other than ASCII.</summary>
    private static string AsBytes(string text) => text.All(char.IsAscii) ? text : "?";
}
