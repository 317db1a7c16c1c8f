using System.Runtime.InteropServices;

namespace Pdfbound.Native;

/// <summary>A decoder of the library, fed from another stream.</summary>
internal sealed class FilterStream : DecodeStream
{
    private const int ReadBytes = 16 << 10;

    private readonly Stream raw;
    private readonly Budget budget;
    private readonly DecoderHandle decoder;
    private readonly byte[] input = new byte[ReadBytes];
    private ReadOnlyMemory<byte> unread;
    private bool rawHasEnded;

    public FilterStream(Stream raw, Budget budget, string[] filters)
    {
        this.raw = raw;
        this.budget = budget;
        uint flags = budget.Settings.Lenient == true ? Library.Lenient : 0;
        Outcome outcome = Library.pdfbound_plan_new(filters, filters.Length, flags, out var plan, out var error);
        using (plan)
        {
            budget.ThrowIfFailed(outcome, error);
            budget.ThrowIfFailed(Library.pdfbound_decoder_new(plan, budget.Handle, out decoder, out error), error);
            Library.pdfbound_plan_stops_at(plan, out nint codec);
            StopsAt = Marshal.PtrToStringUTF8(codec);
        }
    }

    public override string? StopsAt { get; }

    public override Checksum Checksum => Report.Checksum;

    public override IReadOnlyList<Repair> Repairs => Repair.List(Report.Repairs, place =>
    {
        Library.pdfbound_decoder_repair(decoder, place, out NativeError repair);
        return repair;
    });

    public override bool CanRead => !decoder.IsClosed;

    private NativeReport Report
    {
        get
        {
            Library.pdfbound_decoder_report(decoder, out NativeReport report);
            return report;
        }
    }

    public override int Read(Span<byte> buffer)
    {
        int produced;
        while (!TryDecode(buffer, out produced))
        {
            Take(raw.Read(input));
        }

        return produced;
    }

    public override async ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken cancellationToken = default)
    {
        cancellationToken.ThrowIfCancellationRequested();
        int produced;
        while (!TryDecode(buffer.Span, out produced))
        {
            Take(await raw.ReadAsync(input, cancellationToken).ConfigureAwait(false));
        }

        return produced;
    }

    protected override void Dispose(bool disposing)
    {
        decoder.Dispose();
        base.Dispose(disposing);
    }

    private void Take(int count)
    {
        unread = input.AsMemory(0, count);
        rawHasEnded = count == 0;
    }

    /// <summary>False if the decoder has used up its input, and needs more.</summary>
    private bool TryDecode(Span<byte> output, out int produced)
    {
        produced = 0;
        if (output.IsEmpty)
        {
            return true;
        }

        Outcome outcome = Library.pdfbound_decoder_step(
            decoder, unread.Span, unread.Length, rawHasEnded ? 1u : 0u, output, output.Length,
            out NativeStep step, out NativeError error);
        budget.ThrowIfFailed(outcome, error);
        unread = unread[(int)step.Consumed..];
        produced = (int)step.Produced;
        return step.Status != NativeStep.NeedsInput;
    }
}
