// The structs of pdfbound.h. Their sizes never change, and each takes in its reserved fields.

using System.Runtime.InteropServices;

namespace Pdfbound.Native;

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeError
{
    public Outcome Outcome;
    public int Stage;
    public ulong Offset;
    public uint IsRepairable;
    public uint LosesData;
    public fixed byte Advice[24];
    public ulong AdviceValue;
    public fixed byte Text[256];

    public readonly string Message
    {
        get
        {
            fixed (byte* text = Text, advice = Advice)
            {
                return Spelling.Of(Marshal.PtrToStringUTF8((nint)text)!, Marshal.PtrToStringUTF8((nint)advice));
            }
        }
    }

    public readonly Repair ToRepair() => new(Message, LosesData != 0);
}

[StructLayout(LayoutKind.Sequential, Size = 128)]
internal struct NativeSettings
{
    public long MaxDecoded;
    public long MaxStream;
    public long MaxObject;
    public long MaxLookup;
    public long MaxImage;
    public long IndexMemory;
    public double TimeoutSeconds;
    public int Workers;
    public uint Lenient;
    public long MaxOperations;
    public long MaxSteps;
    public long MaxText;
    public long MaxValues;
    public long MaxPixels;
    public uint MaxPageText;
    public uint MaxNesting;
    public uint MaxSaves;
    public uint MaxCodes;
}

[StructLayout(LayoutKind.Sequential, Size = 32)]
internal struct NativeRange
{
    public long Start;
    public long End;
    public uint Done;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeImage
{
    public ulong Width;
    public ulong Height;
    public ulong Bytes;
    public uint IsImage;
    public fixed uint Reserved[3];

    public readonly ImageSize? ToSize() => IsImage == 0 ? null : ImageSize.Saturating(Width, Height, Bytes);
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeAnswer
{
    public Outcome Outcome;
    public Checksum Checksum;
    public byte* Data;
    public nuint Length;
    public long Repairs;
    public NativeImage Image;
    public fixed byte Codec[32];
    public uint NeedsPassword;
    public fixed uint Reserved[15];

    public readonly string? StopsAt
    {
        get
        {
            fixed (byte* codec = Codec)
            {
                return *codec == 0 ? null : Marshal.PtrToStringUTF8((nint)codec);
            }
        }
    }
}

[StructLayout(LayoutKind.Explicit, Size = 64)]
internal struct NativeFacts
{
    [FieldOffset(0)]
    public long Repairs;
    [FieldOffset(8)]
    public uint IsEncrypted;
    [FieldOffset(48)]
    public long LookupBytes;
    [FieldOffset(56)]
    public long PeakBufferBytes;
}

[StructLayout(LayoutKind.Sequential, Size = 64)]
internal struct NativeCounts
{
    public long Running;
    public long Abandoned;
    public long Refused;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeStep
{
    public const int NeedsInput = 0;

    public nuint Consumed;
    public nuint Produced;
    public int Status;
    public fixed uint Reserved[3];
}

[StructLayout(LayoutKind.Sequential, Size = 96)]
internal struct NativeReport
{
    public Outcome Outcome;
    public Checksum Checksum;
    public long Repairs;
}
