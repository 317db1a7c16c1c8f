using System.Text;
using System.Text.Json;
using Pdfbound.Native;

namespace Pdfbound;

/// <summary>
/// A PDF file's objects and streams, read by ranges under one budget. It knows nothing of pages or text.
/// Like a <see cref="Stream"/>, it is for one thread at a time.
/// </summary>
public sealed class Document : IDisposable
{
    private readonly DocumentHandle handle;
    private readonly Input input;
    private readonly Budget budget;

    private Document(DocumentHandle handle, Input input, Budget budget)
    {
        this.handle = handle;
        this.input = input;
        this.budget = budget;
    }

    private delegate Outcome Question(DocumentHandle document, uint number, out TaskHandle task, out NativeError error);

    /// <summary>Whether the file is encrypted.</summary>
    public bool IsEncrypted => Facts.IsEncrypted != 0;

    /// <summary>The repairs of the table, and of the objects read so far. A stream's come with its data.</summary>
    public IReadOnlyList<Repair> Repairs => Repair.List(Facts.Repairs, place =>
    {
        Library.pdfbound_document_repair(handle, place, out NativeError repair);
        return repair;
    });

    /// <summary>The bytes that lookups in object streams have decoded, with those that an index decoded again.</summary>
    public long LookupBytes => Facts.LookupBytes;

    /// <summary>The most memory that lookups have used at once: decoder, objects and indexes.</summary>
    public long PeakBufferBytes => Facts.PeakBufferBytes;

    private NativeFacts Facts
    {
        get
        {
            Library.pdfbound_document_facts(handle, out NativeFacts facts);
            return facts;
        }
    }

    /// <summary>Reads the cross-reference data, or scans the file for objects if that is broken.</summary>
    /// <param name="source">The file.</param>
    /// <param name="budget">What all work on the document is charged to.</param>
    /// <param name="password">The user's or the owner's. The empty one is always tried.</param>
    /// <exception cref="PasswordException">The password is missing or wrong.</exception>
    public static Document Open(PdfSource source, Budget budget, string? password = null)
    {
        ArgumentNullException.ThrowIfNull(source);
        ArgumentNullException.ThrowIfNull(budget);
        Input input = source.Open();
        try
        {
            byte[] typed = Encoding.UTF8.GetBytes(password ?? "");
            Outcome outcome = Library.pdfbound_document_open(
                budget.Handle, input.Size, typed, typed.Length, out TaskHandle handle, out NativeError error);
            using var task = new NativeTask(budget, outcome, handle, error);
            task.Run(input);
            budget.ThrowIfFailed(Library.pdfbound_task_document(handle, out DocumentHandle opened, out error), error);
            return new Document(opened, input, budget);
        }
        catch
        {
            input.Dispose();
            throw;
        }
    }

    /// <summary>The trailer dictionary, spelt as by <see cref="GetObject"/>.</summary>
    public JsonElement GetTrailer()
    {
        using NativeTask task = Run(Library.pdfbound_document_trailer(handle, out var made, out var error), made, error);
        return task.ToJson();
    }

    /// <summary>
    /// An object, wherever it is. For a stream it is the dictionary, and for one that the file lacks it is
    /// null. A name is <c>"/Name"</c>, a string <c>"(text)"</c> and a reference <c>"12 0 R"</c>. Their
    /// characters are bytes, as in <see cref="Encoding.Latin1"/>.
    /// </summary>
    public JsonElement GetObject(long number)
    {
        using NativeTask task = Ask(Library.pdfbound_document_value, number);
        return task.ToJson();
    }

    /// <summary>The object that a value refers to, or the value itself if it is no reference.</summary>
    public JsonElement Resolve(JsonElement value) => value.AsReference() is long number ? GetObject(number) : value;

    /// <summary>An object as the file spells it. Strings in the body of an encrypted file are still encrypted.</summary>
    public byte[] GetObjectText(long number)
    {
        using NativeTask task = Ask(Library.pdfbound_document_text, number);
        return task.ToBytes();
    }

    /// <summary>The numbers of all streams, in the order of the file.</summary>
    public IReadOnlyList<long> GetStreamNumbers()
    {
        Outcome outcome = Library.pdfbound_document_stream_numbers(handle, out TaskHandle made, out NativeError error);
        using NativeTask task = Run(outcome, made, error);
        return [.. task.ToJson().EnumerateArray().Select(number => number.GetInt64())];
    }

    /// <summary>Decrypts and decodes a stream into memory, up to <see cref="Settings.MaxStream"/>.</summary>
    public DecodedData Decode(long number)
    {
        using NativeTask task = Ask(Library.pdfbound_document_data, number);
        return task.ToData();
    }

    /// <summary>Decrypts and decodes a stream as it is read, in fixed memory. The document must outlive it.</summary>
    public DecodeStream OpenStream(long number) =>
        new DocumentStream(Ask(Library.pdfbound_document_reader, number), input);

    /// <summary>The decoded size of a stream, or null if it is no image. No pixel is decoded.</summary>
    /// <exception cref="LimitException">It is over <see cref="Settings.MaxImage"/>.</exception>
    public ImageSize? MeasureImage(long number)
    {
        using NativeTask task = Ask(Library.pdfbound_document_image, number);
        return task.Answer.Image.ToSize();
    }

    /// <summary>Frees the document, and closes the file if it was given as a path.</summary>
    public void Dispose()
    {
        handle.Dispose();
        input.Dispose();
    }

    private NativeTask Ask(Question question, long number)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(number);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(number, uint.MaxValue);
        return Run(question(handle, (uint)number, out TaskHandle made, out NativeError error), made, error);
    }

    private NativeTask Run(Outcome outcome, TaskHandle made, in NativeError error)
    {
        var task = new NativeTask(budget, outcome, made, error);
        try
        {
            task.Run(input);
            return task;
        }
        catch
        {
            task.Dispose();
            throw;
        }
    }
}
