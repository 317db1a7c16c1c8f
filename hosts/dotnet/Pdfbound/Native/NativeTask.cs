using System.Text;
using System.Text.Json;

namespace Pdfbound.Native;

/// <summary>A task of the library: serves its reads, and copies its answer out.</summary>
internal sealed class NativeTask : IDisposable
{
    /// <summary>Above the depth that the library reads.</summary>
    private const int MaxJsonDepth = 1000;

    private readonly Budget budget;

    /// <summary>Takes over what a call that makes a task gave.</summary>
    public NativeTask(Budget budget, Outcome outcome, TaskHandle handle, in NativeError error)
    {
        this.budget = budget;
        Handle = handle;
        if (outcome != Outcome.Ok)
        {
            handle.Dispose();
            budget.ThrowIfFailed(outcome, error);
        }
    }

    public TaskHandle Handle { get; }

    public NativeAnswer Answer
    {
        get
        {
            Library.pdfbound_task_answer(Handle, out NativeAnswer answer);
            return answer;
        }
    }

    public void Run(Input input)
    {
        while (Step() is { Done: 0 } range)
        {
            Feed(input.Read(range.Start, (int)(range.End - range.Start)));
        }
    }

    public async Task RunAsync(Input input, CancellationToken token)
    {
        while (Step() is { Done: 0 } range)
        {
            int count = (int)(range.End - range.Start);
            Feed(await input.ReadAsync(range.Start, count, token).ConfigureAwait(false));
        }
    }

    public void NextChunk()
    {
        budget.ThrowIfFailed(Library.pdfbound_task_next_chunk(Handle, out NativeError error), error);
    }

    /// <summary>Copies the answer's bytes from <paramref name="start"/> on, and says how many.</summary>
    public unsafe int CopyTo(int start, Span<byte> to)
    {
        bool held = false;
        try
        {
            // The bytes are the task's, so it must not be freed while they are read.
            Handle.DangerousAddRef(ref held);
            NativeAnswer answer = Answer;
            ReadOnlySpan<byte> rest = new ReadOnlySpan<byte>(answer.Data, (int)answer.Length)[start..];
            int count = Math.Min(rest.Length, to.Length);
            rest[..count].CopyTo(to);
            return count;
        }
        finally
        {
            if (held)
            {
                Handle.DangerousRelease();
            }
        }
    }

    public byte[] ToBytes()
    {
        nuint length = Answer.Length;
        if (length > (nuint)Array.MaxLength)
        {
            throw new LimitException(Outcome.ObjectSizeLimit, "the answer is too large for an array");
        }

        byte[] bytes = GC.AllocateUninitializedArray<byte>((int)length);
        CopyTo(0, bytes);
        return bytes;
    }

    public string ToText() => Encoding.UTF8.GetString(ToBytes());

    public JsonElement ToJson()
    {
        var reader = new Utf8JsonReader(ToBytes(), new JsonReaderOptions { MaxDepth = MaxJsonDepth });
        return JsonElement.ParseValue(ref reader);
    }

    public DecodedData ToData()
    {
        NativeAnswer answer = Answer;
        return new DecodedData(ToBytes(), answer.StopsAt, answer.Checksum, ToRepairs());
    }

    public IReadOnlyList<Repair> ToRepairs() => Repair.List(Answer.Repairs, place =>
    {
        Library.pdfbound_task_repair(Handle, place, out NativeError repair);
        return repair;
    });

    public void Dispose() => Handle.Dispose();

    private NativeRange Step()
    {
        Outcome outcome = Library.pdfbound_task_step(Handle, out NativeRange range, out NativeError error);
        if (outcome == Outcome.Unsupported && Answer.NeedsPassword != 0)
        {
            throw new PasswordException(error.Message);
        }

        budget.ThrowIfFailed(outcome, error);
        return range;
    }

    private void Feed(ReadOnlyMemory<byte> bytes)
    {
        budget.ThrowIfFailed(Library.pdfbound_task_feed(Handle, bytes.Span, bytes.Length, out NativeError error), error);
    }
}
