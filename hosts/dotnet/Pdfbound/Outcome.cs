using System.Runtime.InteropServices;
using Pdfbound.Native;

namespace Pdfbound;

/// <summary>How a piece of work ended. Later versions may add values: treat those as failures.</summary>
public enum Outcome
{
    /// <summary>The data is whole.</summary>
    Ok = 0,
    /// <summary>The data was damaged, and each repair is reported.</summary>
    Repaired = 1,
    /// <summary>The data is damaged.</summary>
    Damaged = 2,
    /// <summary>There is no such object, or it is of another kind.</summary>
    NotFound = 3,
    /// <summary>The budget's bytes ran out.</summary>
    DecodedSizeLimit = 4,
    /// <summary>The budget's work ran out.</summary>
    WorkLimit = 5,
    /// <summary>An object or a stream is too large to hold.</summary>
    ObjectSizeLimit = 6,
    /// <summary>A chain, row, token, nesting or object count is too large.</summary>
    StructureLimit = 7,
    /// <summary>The deadline passed.</summary>
    ExtractionTimeout = 8,
    /// <summary>A password is missing or wrong, or a filter or a security handler is unknown.</summary>
    Unsupported = 9,
    /// <summary>The budget was cancelled. It is thrown as <see cref="OperationCanceledException"/>.</summary>
    Cancelled = 10,
    /// <summary>Every permit of the gate is taken.</summary>
    TooManyRequests = 11,
    /// <summary>An argument is wrong. It is thrown as <see cref="ArgumentException"/>.</summary>
    InvalidUse = 12,
    /// <summary>The input ended early, or changed between reads.</summary>
    IoError = 13,
    /// <summary>The native library panicked, which is a bug in it.</summary>
    WorkerFailed = 14,
    /// <summary>An image would decode to more than its limit.</summary>
    ImageSizeLimit = 15,
    /// <summary>The pages would ask too much of a parser that draws them.</summary>
    DrawingLimit = 16,
    /// <summary>Parsers would read the file in different ways, and one may be over the limits.</summary>
    Ambiguous = 17,
}

/// <summary>What can be asked of an <see cref="Outcome"/>.</summary>
public static class Outcomes
{
    private static readonly Dictionary<string, Outcome> ByCode = Enum.GetValues<Outcome>().ToDictionary(Code);

    /// <summary>The stable code that the command line prints, such as <c>decoded-size-limit</c>.</summary>
    public static string Code(this Outcome outcome) =>
        Marshal.PtrToStringUTF8(Library.pdfbound_outcome_code(outcome))
        ?? throw new ArgumentOutOfRangeException(nameof(outcome));

    /// <summary>Whether a bound that the caller set ended the work. Never retry or repair after one.</summary>
    public static bool IsLimit(this Outcome outcome) => Library.pdfbound_outcome_is_limit(outcome) != 0;

    internal static Outcome Parse(string code) => ByCode[code];
}
