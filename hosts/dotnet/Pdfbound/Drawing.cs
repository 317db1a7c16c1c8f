using System.Text.Json;

namespace Pdfbound;

/// <summary>
/// What a file's pages ask of a parser, with every use counted. If the file is refused, these are the
/// counts so far.
/// </summary>
public sealed class Drawing
{
    internal Drawing(JsonElement drawing)
    {
        long Count(string key) => long.CreateSaturating(drawing.GetProperty(key).GetUInt64());
        Pages = Count("pages");
        Operations = Count("operations");
        Steps = Count("steps");
        TextBytes = Count("text_bytes");
        ImageBytes = Count("image_bytes");
        if (drawing.GetProperty("largest_page") is { ValueKind: JsonValueKind.Object } page)
        {
            LargestPage = new PageSize(page.GetProperty("width").GetDouble(), page.GetProperty("height").GetDouble());
        }
    }

    /// <summary>Pages.</summary>
    public long Pages { get; }

    /// <summary>Operations. An inline image is one.</summary>
    public long Operations { get; }

    /// <summary>The steps that a parser takes to go through the pages.</summary>
    public long Steps { get; }

    /// <summary>The bytes of the strings that are shown.</summary>
    public long TextBytes { get; }

    /// <summary>The decoded bytes of images. One that is coded in a dear way counts for more.</summary>
    public long ImageBytes { get; }

    /// <summary>The page with the largest area, if there is any page.</summary>
    public PageSize? LargestPage { get; }
}

/// <summary>The size of a page's media box.</summary>
/// <param name="Width">Its width in points.</param>
/// <param name="Height">Its height in points.</param>
public readonly record struct PageSize(double Width, double Height);
