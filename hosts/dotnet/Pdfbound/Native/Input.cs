namespace Pdfbound.Native;

/// <summary>An open <see cref="PdfSource"/>. A read may be short, and its bytes last until the next.</summary>
internal sealed class Input : IDisposable
{
    /// <summary>It keeps the buffer off the large object heap.</summary>
    private const int ReadBytes = 64 << 10;

    private readonly ReadOnlyMemory<byte> memory;
    private readonly Stream? stream;
    private readonly bool ownsStream;
    private readonly byte[] buffer = [];

    public Input(ReadOnlyMemory<byte> memory)
    {
        this.memory = memory;
        Size = memory.Length;
    }

    public Input(Stream stream, bool ownsStream)
    {
        this.stream = stream;
        this.ownsStream = ownsStream;
        if (!stream.CanRead || !stream.CanSeek)
        {
            Dispose();
            throw new ArgumentException(
                "A PDF is read from its end, so its stream must be readable and seekable. Copy it to a file first.",
                nameof(stream));
        }

        buffer = new byte[ReadBytes];
        Size = stream.Length;
    }

    public long Size { get; }

    public ReadOnlyMemory<byte> Read(long offset, int count)
    {
        if (stream is null || count == 0)
        {
            return memory.Slice((int)offset, count);
        }

        stream.Position = offset;
        return buffer.AsMemory(0, stream.Read(buffer, 0, Math.Min(count, ReadBytes)));
    }

    public async ValueTask<ReadOnlyMemory<byte>> ReadAsync(long offset, int count, CancellationToken token)
    {
        if (stream is null || count == 0)
        {
            return Read(offset, count);
        }

        stream.Position = offset;
        Memory<byte> room = buffer.AsMemory(0, Math.Min(count, ReadBytes));
        return room[..await stream.ReadAsync(room, token).ConfigureAwait(false)];
    }

    public void Dispose()
    {
        if (ownsStream)
        {
            stream?.Dispose();
        }
    }
}
