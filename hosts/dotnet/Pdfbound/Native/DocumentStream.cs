namespace Pdfbound.Native;

/// <summary>A stream of a document, handed out from the chunk that its task holds.</summary>
internal sealed class DocumentStream(NativeTask task, Input input) : DecodeStream
{
    /// <summary>How much of the chunk is handed out.</summary>
    private int taken;
    private bool hasEnded;

    /// <summary>A read of the file threw half way through a chunk, so the next read goes on from there.</summary>
    private bool isFetching;

    public override string? StopsAt { get; } = task.Answer.StopsAt;

    public override Checksum Checksum => task.Answer.Checksum;

    public override IReadOnlyList<Repair> Repairs => task.ToRepairs();

    public override bool CanRead => !task.Handle.IsClosed;

    public override int Read(Span<byte> buffer)
    {
        if (BeginFetch())
        {
            task.Run(input);
        }

        return HandOut(buffer);
    }

    public override async ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken cancellationToken = default)
    {
        cancellationToken.ThrowIfCancellationRequested();
        if (BeginFetch())
        {
            await task.RunAsync(input, cancellationToken).ConfigureAwait(false);
        }

        return HandOut(buffer.Span);
    }

    protected override void Dispose(bool disposing)
    {
        task.Dispose();
        base.Dispose(disposing);
    }

    /// <summary>Whether the task has to run, because the chunk is used up.</summary>
    private bool BeginFetch()
    {
        if (!isFetching && !hasEnded && taken == (int)task.Answer.Length)
        {
            task.NextChunk();
            taken = 0;
            isFetching = true;
        }

        return isFetching;
    }

    private int HandOut(Span<byte> buffer)
    {
        isFetching = false;
        hasEnded = task.Answer.Length == 0;
        int count = task.CopyTo(taken, buffer);
        taken += count;
        return count;
    }
}
