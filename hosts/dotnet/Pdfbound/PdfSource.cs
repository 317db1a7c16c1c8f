using Pdfbound.Native;

namespace Pdfbound;

/// <summary>A PDF file. A path, bytes and a seekable <see cref="Stream"/> each convert to it.</summary>
public sealed class PdfSource
{
    private PdfSource(Func<Input> open) => Open = open;

    internal Func<Input> Open { get; }

    /// <summary>The file at a path. It is read by ranges, and never held.</summary>
    public static implicit operator PdfSource(string path)
    {
        ArgumentNullException.ThrowIfNull(path);
        return new(() => new Input(File.OpenRead(path), ownsStream: true));
    }

    /// <summary>All of a stream, wherever its position is. The stream is left open.</summary>
    public static implicit operator PdfSource(Stream stream)
    {
        ArgumentNullException.ThrowIfNull(stream);
        return new(() => new Input(stream, ownsStream: false));
    }

    /// <summary>A file in memory. It must not change while it is in use.</summary>
    public static implicit operator PdfSource(ReadOnlyMemory<byte> bytes) => new(() => new Input(bytes));

    /// <summary>A file in memory. It must not change while it is in use.</summary>
    public static implicit operator PdfSource(byte[] bytes)
    {
        ArgumentNullException.ThrowIfNull(bytes);
        return new(() => new Input(bytes));
    }
}
