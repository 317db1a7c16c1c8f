namespace Pdfbound;

/// <summary>
/// A PDF stream's decoded data, in fixed memory. What it gives is provisional until a read returns 0,
/// since a checksum comes last. A failure is thrown again by every later read.
/// </summary>
public abstract class DecodeStream : Stream
{
    private protected DecodeStream()
    {
    }

    /// <summary>The image codec that the data is still encoded with, such as <c>DCTDecode</c>.</summary>
    public abstract string? StopsAt { get; }

    /// <summary>The verdict of the chain's checksums, once a read has returned 0.</summary>
    public abstract Checksum Checksum { get; }

    /// <summary>The faults that decoding has got past so far.</summary>
    public abstract IReadOnlyList<Repair> Repairs { get; }

    /// <inheritdoc/>
    public override bool CanSeek => false;

    /// <inheritdoc/>
    public override bool CanWrite => false;

    /// <inheritdoc/>
    public override long Length => throw new NotSupportedException();

    /// <inheritdoc/>
    public override long Position { get => throw new NotSupportedException(); set => throw new NotSupportedException(); }

    /// <summary>Decodes raw filter data as it is read. It may read the source past the end of the data.</summary>
    /// <param name="raw">The stream's data, decrypted. It is left open.</param>
    /// <param name="budget">What the decoding is charged to. Its settings give the mode.</param>
    /// <param name="filters">Each as <c>NAME[,Key=Value...]</c>, such as <c>FlateDecode,Predictor=12,Columns=4</c>.</param>
    public static DecodeStream Create(Stream raw, Budget budget, params string[] filters)
    {
        ArgumentNullException.ThrowIfNull(raw);
        ArgumentNullException.ThrowIfNull(budget);
        ArgumentNullException.ThrowIfNull(filters);
        return new Native.FilterStream(raw, budget, filters);
    }

    /// <inheritdoc/>
    public abstract override int Read(Span<byte> buffer);

    /// <inheritdoc/>
    public abstract override ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken cancellationToken = default);

    /// <inheritdoc/>
    public override int Read(byte[] buffer, int offset, int count)
    {
        ValidateBufferArguments(buffer, offset, count);
        return Read(buffer.AsSpan(offset, count));
    }

    /// <inheritdoc/>
    public override Task<int> ReadAsync(byte[] buffer, int offset, int count, CancellationToken cancellationToken)
    {
        ValidateBufferArguments(buffer, offset, count);
        return ReadAsync(buffer.AsMemory(offset, count), cancellationToken).AsTask();
    }

    /// <inheritdoc/>
    public override void Flush()
    {
    }

    /// <inheritdoc/>
    public override long Seek(long offset, SeekOrigin origin) => throw new NotSupportedException();

    /// <inheritdoc/>
    public override void SetLength(long value) => throw new NotSupportedException();

    /// <inheritdoc/>
    public override void Write(byte[] buffer, int offset, int count) => throw new NotSupportedException();
}
