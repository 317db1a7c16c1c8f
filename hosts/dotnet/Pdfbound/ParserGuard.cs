using System.Text;
using Pdfbound.Native;

namespace Pdfbound;

/// <summary>
/// Stands in front of a parser that reads the file itself. Call <see cref="Admit"/> before the parser
/// starts, and decode each stream that it asks for under <see cref="BudgetFor"/>.
/// </summary>
public sealed class ParserGuard : IDisposable
{
    private readonly GuardHandle handle;
    private readonly Budget budget;

    /// <summary>
    /// A guard that charges <paramref name="budget"/>. A parser holds all that it decodes, so one stream may
    /// have the whole budget, unless <see cref="Settings.MaxStream"/> has been set.
    /// </summary>
    /// <param name="budget">The document's budget.</param>
    /// <param name="refuseDefaultTints">
    /// Whether to refuse a file whose default colour space is a separation or a DeviceN space. That overflows
    /// the stack of PdfPig 0.1.15.
    /// </param>
    public ParserGuard(Budget budget, bool refuseDefaultTints = false)
    {
        ArgumentNullException.ThrowIfNull(budget);
        this.budget = budget;
        long maxStream = budget.Settings.OwnMaxStream ?? 0;
        uint flags = refuseDefaultTints ? Library.GuardRefuseDefaultTints : 0;
        budget.ThrowIfFailed(Library.pdfbound_guard_new(budget.Handle, maxStream, flags, out handle, out var error), error);
    }

    /// <summary>
    /// Prices the file's drawing, and requires it to have one reading. Returns the repairs of its structure.
    /// </summary>
    /// <param name="source">The file.</param>
    /// <param name="passwords">Those to try, besides the empty one.</param>
    /// <exception cref="PdfboundException">The file is refused. A limit trips the budget.</exception>
    public IReadOnlyList<Repair> Admit(PdfSource source, params string[] passwords)
    {
        ArgumentNullException.ThrowIfNull(source);
        ArgumentNullException.ThrowIfNull(passwords);
        using Input input = source.Open();
        for (int tried = 0; ; tried++)
        {
            byte[] typed = Encoding.UTF8.GetBytes(passwords.ElementAtOrDefault(tried) ?? "");
            Outcome outcome = Library.pdfbound_guard_admit(
                handle, input.Size, typed, typed.Length, out TaskHandle made, out NativeError error);
            using var task = new NativeTask(budget, outcome, made, error);
            try
            {
                task.Run(input);
                return task.ToRepairs();
            }
            catch (PasswordException) when (tried + 1 < passwords.Length)
            {
                // The next password may open it.
            }
        }
    }

    /// <summary>
    /// The budget to decode a stream under. If the parser has asked for the same before, its bytes are work,
    /// and not decoded bytes. Dispose of it afterwards.
    /// </summary>
    /// <param name="raw">The stream's data, decrypted.</param>
    /// <param name="filters">All else that decides the output, such as the filters with their parameters.</param>
    public Budget BudgetFor(ReadOnlySpan<byte> raw, params string[] filters)
    {
        ArgumentNullException.ThrowIfNull(filters);
        Outcome outcome = Library.pdfbound_guard_budget(
            handle, string.Join(' ', filters), raw, raw.Length, out BudgetHandle made, out NativeError error);
        budget.ThrowIfFailed(outcome, error);
        return new Budget(made, budget.Settings, budget.Token);
    }

    /// <summary>Frees the guard.</summary>
    public void Dispose() => handle.Dispose();
}
