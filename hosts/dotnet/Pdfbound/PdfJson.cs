using System.Globalization;
using System.Text;
using System.Text.Json;

namespace Pdfbound;

/// <summary>Reads the three kinds of PDF value that a <see cref="Document"/> spells as JSON strings.</summary>
public static class PdfJson
{
    /// <summary>A name without its slash, or null for any other value.</summary>
    public static string? AsName(this JsonElement value) => Text(value) is ['/', .. string name] ? name : null;

    /// <summary>The bytes of a string, or null for any other value.</summary>
    public static byte[]? AsBytes(this JsonElement value) =>
        Text(value) is ['(', .. string bytes, ')'] ? Encoding.Latin1.GetBytes(bytes) : null;

    /// <summary>The object number of a reference, or null for any other value.</summary>
    public static long? AsReference(this JsonElement value) =>
        Text(value) is [>= '0' and <= '9', .., ' ', 'R'] text
            ? long.Parse(text.AsSpan(0, text.IndexOf(' ')), CultureInfo.InvariantCulture)
            : null;

    private static string? Text(JsonElement value) => value.ValueKind == JsonValueKind.String ? value.GetString() : null;
}
