using Pdfbound.Native;

namespace Pdfbound;

/// <summary>
/// One document's allowance of decoded bytes, work and time. Nothing is refunded, and once tripped it
/// stays so. Threads may share it.
/// </summary>
public sealed class Budget : IDisposable
{
    private readonly CancellationTokenRegistration registration;

    /// <summary>A budget whose deadline counts from now. The token stops its work within 64 KiB.</summary>
    /// <exception cref="ArgumentException">A setting is out of range.</exception>
    public Budget(Settings? settings = null, CancellationToken cancellationToken = default)
        : this(Create(settings ??= new()), settings, cancellationToken)
    {
    }

    internal Budget(BudgetHandle handle, Settings settings, CancellationToken token)
    {
        Handle = handle;
        Settings = settings;
        Token = token;
        registration = token.Register(Cancel);
    }

    /// <summary>The settings.</summary>
    public Settings Settings { get; }

    /// <summary>The bytes charged so far.</summary>
    public long DecodedBytes
    {
        get
        {
            Library.pdfbound_budget_decoded_bytes(Handle, out ulong bytes);
            return long.CreateSaturating(bytes);
        }
    }

    internal BudgetHandle Handle { get; }

    internal CancellationToken Token { get; }

    /// <summary>
    /// A budget inside this one, with the same settings and deadline. Its charges count against both,
    /// it stops when either trips, and it trips alone.
    /// </summary>
    public Budget CreateChild(long maxDecoded)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(maxDecoded);
        ThrowIfFailed(Library.pdfbound_budget_child(Handle, maxDecoded, out BudgetHandle child, out var error), error);
        return new Budget(child, Settings, Token);
    }

    /// <summary>Charges bytes that the caller decodes itself. Exactly the limit passes.</summary>
    public void Charge(long bytes)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(bytes);
        ThrowIfFailed(Library.pdfbound_budget_charge(Handle, bytes, out NativeError error), error);
    }

    /// <summary>Stops all work under this budget. One that has tripped already keeps its first cause.</summary>
    public void Cancel() => Library.pdfbound_budget_cancel(Handle);

    /// <summary>Throws what has tripped this budget or one around it, if anything has.</summary>
    public void ThrowIfTripped() => ThrowIfFailed(Library.pdfbound_budget_check(Handle, out NativeError error), error);

    /// <summary>
    /// Runs a job on this thread. If the budget has tripped when the job ends, that is the result,
    /// whether the job swallowed the exception or wrapped it in its own.
    /// </summary>
    public T Run<T>(Func<Budget, T> job)
    {
        ArgumentNullException.ThrowIfNull(job);
        ThrowIfTripped();
        T result;
        try
        {
            result = job(this);
        }
        catch (Exception thrown)
        {
            // The limit as it was first thrown says more than the budget remembers.
            Outcome tripped = Library.pdfbound_budget_check(Handle, out NativeError error);
            if ((thrown as LimitException)?.Outcome != tripped)
            {
                ThrowIfFailed(tripped, error);
            }

            throw;
        }

        ThrowIfTripped();
        return result;
    }

    /// <summary>Decodes a stream into memory, up to <see cref="Settings.MaxStream"/>. Any limit trips the budget.</summary>
    /// <param name="raw">The stream's data, decrypted.</param>
    /// <param name="filters">Each as <c>NAME[,Key=Value...]</c>, such as <c>FlateDecode,Predictor=12,Columns=4</c>.</param>
    public DecodedData Decode(ReadOnlySpan<byte> raw, params string[] filters) => Decode(raw, 0, filters);

    /// <summary>As <see cref="Decode(ReadOnlySpan{byte}, string[])"/>, but lenient whatever the settings say.</summary>
    public DecodedData DecodeLeniently(ReadOnlySpan<byte> raw, params string[] filters) =>
        Decode(raw, Library.Lenient, filters);

    /// <summary>
    /// As <see cref="Decode(ReadOnlySpan{byte}, string[])"/>, with a <paramref name="maxStream"/> for this call
    /// alone, such as an image's size. A stream over it throws, but does not trip the budget.
    /// </summary>
    public DecodedData DecodeUpTo(ReadOnlySpan<byte> raw, long maxStream, params string[] filters)
    {
        ArgumentNullException.ThrowIfNull(filters);
        ArgumentOutOfRangeException.ThrowIfNegative(maxStream);
        Outcome outcome = Library.pdfbound_decode_up_to(
            Handle, filters, filters.Length, 0, raw, raw.Length, maxStream, out TaskHandle handle, out NativeError error);
        using var task = new NativeTask(this, outcome, handle, error);
        return task.ToData();
    }

    /// <summary>
    /// The decoded size of a stream, or null if it is no image. Call it before an image codec gets the
    /// data. Past <see cref="Settings.MaxImage"/> it throws, and trips the budget. It charges no bytes.
    /// </summary>
    /// <param name="data">The output of the filters before the codec.</param>
    /// <param name="codec">The codec's name, such as <c>DCTDecode</c>.</param>
    /// <param name="dictionary">The stream's dictionary, as the JSON of <see cref="Document.GetObject"/>, resolved.</param>
    /// <param name="parameters">The codec's <c>/DecodeParms</c>, likewise.</param>
    /// <param name="globals">The decoded <c>/JBIG2Globals</c>.</param>
    public ImageSize? MeasureImage(
        ReadOnlySpan<byte> data,
        string? codec,
        string? dictionary = null,
        string? parameters = null,
        ReadOnlySpan<byte> globals = default)
    {
        Outcome outcome = Library.pdfbound_image_measure(
            Handle, dictionary, codec, parameters, data, data.Length, globals, globals.Length,
            out NativeImage image, out NativeError error);
        ThrowIfFailed(outcome, error);
        return image.ToSize();
    }

    /// <summary>Frees the budget. What was opened under it goes on, but no longer sees its token.</summary>
    public void Dispose()
    {
        // This waits for a cancellation that is under way, which needs the handle.
        registration.Dispose();
        Handle.Dispose();
    }

    internal void ThrowIfFailed(Outcome outcome, in NativeError error) =>
        PdfboundException.ThrowIfFailed(outcome, error, Token);

    private static BudgetHandle Create(Settings settings)
    {
        Outcome outcome = Library.pdfbound_budget_from_settings(settings.ToNative(), out var handle, out var error);
        PdfboundException.ThrowIfFailed(outcome, error);
        return handle;
    }

    private DecodedData Decode(ReadOnlySpan<byte> raw, uint flags, string[] filters)
    {
        ArgumentNullException.ThrowIfNull(filters);
        Outcome outcome = Library.pdfbound_decode(
            Handle, filters, filters.Length, flags, raw, raw.Length, out TaskHandle handle, out NativeError error);
        using var task = new NativeTask(this, outcome, handle, error);
        return task.ToData();
    }
}
