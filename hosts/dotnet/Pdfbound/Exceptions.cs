using Pdfbound.Native;

namespace Pdfbound;

/// <summary>A file or a job was refused.</summary>
/// <param name="outcome">The stable outcome.</param>
/// <param name="message">The cause, in words.</param>
public class PdfboundException(Outcome outcome, string message) : Exception(message)
{
    /// <summary>The stable outcome.</summary>
    public Outcome Outcome { get; } = outcome;

    internal static void ThrowIfFailed(Outcome outcome, in NativeError error, CancellationToken token = default)
    {
        if (outcome != Outcome.Ok)
        {
            throw Of(outcome, error.Message, token);
        }
    }

    internal static Exception Of(Outcome outcome, string message, CancellationToken token = default) => outcome switch
    {
        Outcome.Cancelled => new OperationCanceledException(message, token),
        Outcome.InvalidUse => new ArgumentException(message),
        Outcome.Damaged => new DamagedException(message),
        Outcome.Ambiguous => new AmbiguousException(message),
        Outcome.Unsupported => new UnsupportedException(message),
        Outcome.TooManyRequests => new TooManyRequestsException(message),
        _ when outcome.IsLimit() => new LimitException(outcome, message),
        _ => new PdfboundException(outcome, message),
    };
}

/// <summary>A limit on size, work or time ended the work. Never retry or repair after one.</summary>
/// <param name="outcome">Which limit it was.</param>
/// <param name="message">The cause, in words.</param>
public sealed class LimitException(Outcome outcome, string message) : PdfboundException(outcome, message);

/// <summary>The data is damaged.</summary>
/// <param name="message">The cause, in words.</param>
public sealed class DamagedException(string message) : PdfboundException(Outcome.Damaged, message);

/// <summary>Parsers would read the file in different ways, and one may be over the limits.</summary>
/// <param name="message">The cause, in words.</param>
public sealed class AmbiguousException(string message) : PdfboundException(Outcome.Ambiguous, message);

/// <summary>A filter or a security handler is unknown, or a password is needed.</summary>
/// <param name="message">The cause, in words.</param>
public class UnsupportedException(string message) : PdfboundException(Outcome.Unsupported, message);

/// <summary>The password is missing or wrong.</summary>
/// <param name="message">The cause, in words.</param>
public sealed class PasswordException(string message) : UnsupportedException(message);

/// <summary>Every permit of the gate is taken, and the job was not started. It may be sent again.</summary>
/// <param name="message">The cause, in words.</param>
public sealed class TooManyRequestsException(string message) : PdfboundException(Outcome.TooManyRequests, message);
