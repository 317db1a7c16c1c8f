namespace Pdfbound.Native;

/// <summary>Names the option in a message's advice as this package's users know it.</summary>
internal static class Spelling
{
    /// <summary>The message ends with advice about the option that the native library calls this.</summary>
    public static string Of(string message, string? option)
    {
        string? name = option switch
        {
            "max_decoded" => nameof(Settings.MaxDecoded),
            "max_stream" => nameof(Settings.MaxStream),
            "max_object" => nameof(Settings.MaxObject),
            "max_lookup" => nameof(Settings.MaxLookup),
            "max_image" => nameof(Settings.MaxImage),
            "max_operations" => nameof(Settings.MaxOperations),
            "max_steps" => nameof(Settings.MaxSteps),
            "max_text" => nameof(Settings.MaxText),
            "max_page_text" => nameof(Settings.MaxPageText),
            "max_nesting" => nameof(Settings.MaxNesting),
            "max_saves" => nameof(Settings.MaxSaves),
            "max_codes" => nameof(Settings.MaxCodes),
            "max_values" => nameof(Settings.MaxValues),
            "max_pixels" => nameof(Settings.MaxPixels),
            "timeout" => nameof(Settings.Timeout),
            "lenient" => nameof(Settings.Lenient),
            "password" => nameof(CheckOptions.Password),
            "upload" => nameof(CheckOptions.Upload),
            _ => null,
        };
        int at = name is null ? -1 : message.LastIndexOf(option!, StringComparison.Ordinal);
        return at < 0 ? message : message[..at] + name + message[(at + option!.Length)..];
    }
}
