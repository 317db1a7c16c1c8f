using Pdfbound.Native;

namespace Pdfbound;

/// <summary>What became of a stream's checksum. With several, the least reassuring one counts.</summary>
public enum Checksum
{
    /// <summary>Only sizes were counted, or the decode has not reached it.</summary>
    NotComputed = 0,
    /// <summary>It matched the data.</summary>
    Verified = 1,
    /// <summary>The chain has none, or the data ends or breaks before it.</summary>
    Absent = 2,
    /// <summary>It did not match the data.</summary>
    Failed = 3,
}

/// <summary>A fault that reading got past.</summary>
/// <param name="Message">What was wrong, and what was done about it.</param>
/// <param name="LosesData">Whether part of the data is missing from the result, or it fails its checksum.</param>
public sealed record Repair(string Message, bool LosesData)
{
    internal static IReadOnlyList<Repair> List(long count, Func<int, NativeError> at)
    {
        Repair[] repairs = count == 0 ? [] : new Repair[count];
        for (int place = 0; place < count; place++)
        {
            repairs[place] = at(place).ToRepair();
        }

        return repairs;
    }
}

/// <summary>A stream's decoded data.</summary>
/// <param name="Bytes">The output.</param>
/// <param name="StopsAt">The image codec that the output is still encoded with, such as <c>DCTDecode</c>.</param>
/// <param name="Checksum">The verdict of the chain's checksums.</param>
/// <param name="Repairs">The faults that decoding got past.</param>
public sealed record DecodedData(byte[] Bytes, string? StopsAt, Checksum Checksum, IReadOnlyList<Repair> Repairs);

/// <summary>The size of an image once it is decoded. Each number saturates.</summary>
/// <param name="Width">Pixels in a row.</param>
/// <param name="Height">Rows.</param>
/// <param name="Bytes">The decoded size.</param>
public readonly record struct ImageSize(long Width, long Height, long Bytes)
{
    internal static ImageSize Saturating(ulong width, ulong height, ulong bytes) =>
        new(long.CreateSaturating(width), long.CreateSaturating(height), long.CreateSaturating(bytes));
}
