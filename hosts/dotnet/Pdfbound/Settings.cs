using System.Runtime.CompilerServices;
using Pdfbound.Native;

namespace Pdfbound;

/// <summary>Limits, with sizes in bytes. A budget or a gate checks their ranges when it is made.</summary>
public sealed record Settings
{
    private static readonly NativeSettings Defaults = NativeDefaults();

    /// <summary>Decoded bytes per document, beyond its file's size: 64 KiB and up, 128 MiB by default.</summary>
    public long MaxDecoded { get; init; } = Defaults.MaxDecoded;

    /// <summary>One stream held in memory: 1 and up. By default 32 MiB, and under PdfPig the whole budget.</summary>
    public long MaxStream
    {
        get => OwnMaxStream ?? Defaults.MaxStream;
        init => OwnMaxStream = value;
    }

    /// <summary>One object: 1 and up, 16 MiB by default.</summary>
    public long MaxObject { get; init; } = Defaults.MaxObject;

    /// <summary>Decoded bytes per lookup. By default, the larger of 128 MiB and twice <see cref="MaxStream"/>.</summary>
    public long? MaxLookup { get; init; }

    /// <summary>One image's decoded size. By default 256 MiB, and no limit in a check that is not of an upload.</summary>
    public long? MaxImage { get; init; }

    /// <summary>
    /// Operations that the pages draw, with every use of a form. By default 1 Mi, and 32 a byte of the file.
    /// </summary>
    public long? MaxOperations { get; init; }

    /// <summary>
    /// Steps that a parser takes to go through the pages. By default 18 Mi, and 1,024 a byte of the file.
    /// </summary>
    public long? MaxSteps { get; init; }

    /// <summary>
    /// Bytes of text that the pages show. By default 1 MiB, and 32 a byte of the file.
    /// </summary>
    public long? MaxText { get; init; }

    /// <summary>
    /// Bytes of text that one page shows. By default 256 KiB, and the file's size.
    /// </summary>
    public int? MaxPageText { get; init; }

    /// <summary>
    /// Forms within forms. By default 64.
    /// </summary>
    public int? MaxNesting { get; init; }

    /// <summary>
    /// Graphics states that are saved at once. By default 65,536.
    /// </summary>
    public int? MaxSaves { get; init; }

    /// <summary>
    /// Codes in the ranges of fonts. By default 4 Mi, and 16 a byte of the file.
    /// </summary>
    public int? MaxCodes { get; init; }

    /// <summary>
    /// Values in object streams. By default 1 Mi, and 16 a byte of the file.
    /// </summary>
    public long? MaxValues { get; init; }

    /// <summary>
    /// Decoded bytes of all images that are drawn, with every use. By default 512 MiB, and 8,192 a byte of the file.
    /// </summary>
    public long? MaxPixels { get; init; }

    /// <summary>Memory for the indexes of a document's object streams: 8 MiB by default, 0 for none.</summary>
    public long IndexMemory { get; init; } = Defaults.IndexMemory;

    /// <summary>Wall clock for one budget: 30 s by default, or <see cref="Timeout.InfiniteTimeSpan"/>.</summary>
    public TimeSpan Timeout { get; init; } = TimeSpan.FromSeconds(Defaults.TimeoutSeconds);

    /// <summary>Jobs that a gate runs at once: 1 to 64, 2 by default.</summary>
    public int Workers { get; init; } = Defaults.Workers;

    /// <summary>
    /// Whether damaged stream data is repaired. By default it is refused, except under PdfPig and in
    /// the check of an upload.
    /// </summary>
    public bool? Lenient { get; init; }

    internal long? OwnMaxStream { get; private init; }

    internal NativeSettings ToNative() => Defaults with
    {
        MaxDecoded = Size(MaxDecoded),
        MaxStream = Size(MaxStream),
        MaxObject = Size(MaxObject),
        MaxLookup = OptionalSize(MaxLookup),
        MaxImage = OptionalSize(MaxImage),
        MaxOperations = OptionalSize(MaxOperations),
        MaxSteps = OptionalSize(MaxSteps),
        MaxText = OptionalSize(MaxText),
        MaxPageText = (uint)OptionalSize(MaxPageText),
        MaxNesting = (uint)OptionalSize(MaxNesting),
        MaxSaves = (uint)OptionalSize(MaxSaves),
        MaxCodes = (uint)OptionalSize(MaxCodes),
        MaxValues = OptionalSize(MaxValues),
        MaxPixels = OptionalSize(MaxPixels),
        IndexMemory = Size(IndexMemory),
        TimeoutSeconds =
            Timeout == System.Threading.Timeout.InfiniteTimeSpan ? double.PositiveInfinity : Timeout.TotalSeconds,
        Workers = Workers,
        Lenient = Lenient == true ? 1u : 0u,
    };

    /// <summary>The library's sizes are unsigned, so it would take a negative one for no limit.</summary>
    private static long Size(long size, [CallerArgumentExpression(nameof(size))] string name = "")
    {
        ArgumentOutOfRangeException.ThrowIfNegative(size, name);
        return size;
    }

    /// <summary>The library takes 0 for the default.</summary>
    private static long OptionalSize(long? size, [CallerArgumentExpression(nameof(size))] string name = "")
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(size ?? 1, name);
        return size ?? 0;
    }

    private static NativeSettings NativeDefaults()
    {
        Library.pdfbound_settings_default(out NativeSettings settings);
        return settings;
    }
}
