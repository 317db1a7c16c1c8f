using System.Text.Json;
using Pdfbound.Native;

namespace Pdfbound;

/// <summary>What a check found in one file.</summary>
public sealed class CheckReport
{
    internal CheckReport(string json)
    {
        using JsonDocument parsed = JsonDocument.Parse(json);
        JsonElement report = parsed.RootElement;
        Json = json;
        Outcome = Outcomes.Parse(Text(report, "outcome")!);
        Error = ErrorOf(report);
        DecodedBytes = long.CreateSaturating(report.GetProperty("decoded_bytes").GetUInt64());
        IsEncrypted = report.GetProperty("encrypted").GetBoolean();
        NeedsPassword = report.GetProperty("needs_password").GetBoolean();
        if (report.TryGetProperty("drawing", out JsonElement drawing) && drawing.ValueKind == JsonValueKind.Object)
        {
            Drawing = new Drawing(drawing);
        }

        Repairs = RepairsOf(report);
        Streams = [.. report.GetProperty("streams").EnumerateArray().Select(stream => new StreamReport(stream))];
        StreamsLeftOut = report.GetProperty("streams_left_out").GetInt64();
    }

    /// <summary>The outcome of the worst refusal, or else <c>Ok</c> or <c>Repaired</c>.</summary>
    public Outcome Outcome { get; }

    /// <summary>Whether the file passes.</summary>
    public bool IsAccepted => Outcome is Outcome.Ok or Outcome.Repaired;

    /// <summary>The worst refusal in one line, or null if the file passes.</summary>
    public string? Error { get; }

    /// <summary>The bytes charged to the budget.</summary>
    public long DecodedBytes { get; }

    /// <summary>Whether the file is encrypted.</summary>
    public bool IsEncrypted { get; }

    /// <summary>Whether it needs a password that was not given.</summary>
    public bool NeedsPassword { get; }

    /// <summary>What its pages ask of a parser, if the check has priced that.</summary>
    public Drawing? Drawing { get; }

    /// <summary>The repairs of the file's structure.</summary>
    public IReadOnlyList<string> Repairs { get; }

    /// <summary>The listed streams by number, and then the unlisted ones in the order of the file.</summary>
    public IReadOnlyList<StreamReport> Streams { get; }

    /// <summary>How many more streams were checked than <see cref="Streams"/> has room for.</summary>
    public long StreamsLeftOut { get; }

    /// <summary>The report with the keys of <c>pdfbound check --json</c>, less <c>file</c> and plus <c>advice</c>.</summary>
    public string Json { get; }

    /// <summary>Throws the refusal, if there is one.</summary>
    public void ThrowIfRefused()
    {
        if (!IsAccepted)
        {
            throw Outcome == Outcome.Unsupported && NeedsPassword
                ? new PasswordException(Error!)
                : PdfboundException.Of(Outcome, Error!);
        }
    }

    /// <summary>The outcome's code, and the refusal if there is one.</summary>
    public override string ToString() => IsAccepted ? Outcome.Code() : $"{Outcome.Code()}: {Error}";

    internal static string? Text(JsonElement entry, string key) =>
        entry.TryGetProperty(key, out JsonElement text) ? text.GetString() : null;

    internal static string? ErrorOf(JsonElement entry) =>
        entry.TryGetProperty("advice", out JsonElement advice)
            ? Spelling.Of(Text(entry, "error")!, Text(advice, "option"))
            : Text(entry, "error");

    internal static string[] RepairsOf(JsonElement entry) =>
        [.. entry.GetProperty("repairs").EnumerateArray().Select(repair => repair.GetString()!)];
}

/// <summary>What became of one stream in a check.</summary>
public sealed class StreamReport
{
    internal StreamReport(JsonElement stream)
    {
        Number = stream.GetProperty("object").GetUInt32();
        IsListed = !stream.TryGetProperty("listed", out JsonElement listed) || listed.GetBoolean();
        Outcome = Outcomes.Parse(CheckReport.Text(stream, "outcome")!);
        Error = CheckReport.ErrorOf(stream);
        Bytes = stream.GetProperty("bytes").GetInt64();
        Sha256 = CheckReport.Text(stream, "sha256");
        StopsAt = CheckReport.Text(stream, "stops_at");
        Checksum = Enum.Parse<Checksum>(CheckReport.Text(stream, "checksum")!.Replace("-", ""), ignoreCase: true);
        Repairs = CheckReport.RepairsOf(stream);
        LosesData = stream.GetProperty("loses_data").GetBoolean();
        if (stream.GetProperty("image") is { ValueKind: JsonValueKind.Object } image)
        {
            ulong Count(string key) => image.GetProperty(key).GetUInt64();
            Image = ImageSize.Saturating(Count("width"), Count("height"), Count("bytes"));
        }
    }

    /// <summary>Its object number. An unlisted stream with no readable number has 0.</summary>
    public long Number { get; }

    /// <summary>False for a stream that no current table lists. Only a limit in it refuses the file.</summary>
    public bool IsListed { get; }

    /// <summary>How its decode ended.</summary>
    public Outcome Outcome { get; }

    /// <summary>Why it is refused, if it is.</summary>
    public string? Error { get; }

    /// <summary>The size of its final output.</summary>
    public long Bytes { get; }

    /// <summary>The SHA-256 of that output in hex, if it was asked for and the output stands.</summary>
    public string? Sha256 { get; }

    /// <summary>The image codec that the output is still encoded with.</summary>
    public string? StopsAt { get; }

    /// <summary>The verdict of the chain's checksums.</summary>
    public Checksum Checksum { get; }

    /// <summary>Its decoded size, if it is an image.</summary>
    public ImageSize? Image { get; }

    /// <summary>The repairs of its dictionary, its extent and its data.</summary>
    public IReadOnlyList<string> Repairs { get; }

    /// <summary>Whether part of the data is missing, or it fails its checksum.</summary>
    public bool LosesData { get; }
}
