using Pdfbound.Native;

namespace Pdfbound;

/// <summary>A reading of a <see cref="Gate"/>.</summary>
/// <param name="Running">Permits that are taken now.</param>
/// <param name="Abandoned">Of those, the ones whose job was cancelled or timed out, and has not yet ended.</param>
/// <param name="Refused">Jobs refused since the gate was made.</param>
public readonly record struct GateCounts(int Running, int Abandoned, long Refused);

/// <summary>
/// Bounds how many jobs run at once, and how long each caller waits. A permit stands for a running
/// worker, never for a waiting request. Keep one gate for the whole process.
/// </summary>
public sealed class Gate : IDisposable
{
    /// <summary>A little under the most that a timer takes.</summary>
    private static readonly TimeSpan LongestWait = TimeSpan.FromDays(49);

    private readonly GateHandle handle;

    /// <summary>A gate with <see cref="Settings.Workers"/> permits.</summary>
    /// <exception cref="ArgumentException">A setting is out of range.</exception>
    public Gate(Settings? settings = null)
    {
        Settings = settings ?? new();
        PdfboundException.ThrowIfFailed(Library.pdfbound_gate_new(Settings.ToNative(), out handle, out var error), error);
    }

    /// <summary>The settings that every job gets.</summary>
    public Settings Settings { get; }

    /// <summary>The counts, as of one moment.</summary>
    public GateCounts Counts
    {
        get
        {
            Library.pdfbound_gate_counts(handle, out NativeCounts counts);
            return new GateCounts((int)counts.Running, (int)counts.Abandoned, counts.Refused);
        }
    }

    /// <summary>
    /// Runs a job as <see cref="Budget.Run"/> does, on a new thread and with a new budget. At the deadline
    /// or on cancellation the caller gets its exception at once, and the job keeps its permit until it ends.
    /// </summary>
    /// <exception cref="TooManyRequestsException">Every permit is taken. Nothing was started.</exception>
    /// <exception cref="LimitException">The budget tripped, or the deadline passed.</exception>
    public async Task<T> RunAsync<T>(Func<Budget, T> job, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(job);
        if (typeof(Task).IsAssignableFrom(typeof(T)))
        {
            throw new ArgumentException("The job must not be async: it would go on without its permit.", nameof(job));
        }

        cancellationToken.ThrowIfCancellationRequested();
        Outcome outcome = Library.pdfbound_gate_acquire(handle, out PermitHandle permit, out NativeError error);
        PdfboundException.ThrowIfFailed(outcome, error, cancellationToken);
        Library.pdfbound_permit_budget(permit, out BudgetHandle budgetHandle, out _);
        var budget = new Budget(budgetHandle, Settings, cancellationToken);
        Task ended = Task.CompletedTask;
        try
        {
            Task<T> work = Task.Factory.StartNew(
                Work, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);
            ended = work;
            TimeSpan wait = Settings.Timeout > LongestWait ? Timeout.InfiniteTimeSpan : Settings.Timeout;
            await ended.WaitAsync(wait, cancellationToken).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
            if (!work.IsCompleted)
            {
                // Neither does anything if the job has just ended, and then its own result stands.
                _ = cancellationToken.IsCancellationRequested
                    ? Library.pdfbound_permit_cancel(permit)
                    : Library.pdfbound_permit_expire(permit);
                budget.ThrowIfTripped();
            }

            return await work.ConfigureAwait(false);
        }
        finally
        {
            _ = ended.ContinueWith(
                Free, CancellationToken.None, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);
        }

        T Work()
        {
            try
            {
                return budget.Run(job);
            }
            finally
            {
                Library.pdfbound_permit_release(permit);
            }
        }

        void Free(Task work)
        {
            // Nobody awaits an abandoned job. Reading its exception keeps it from being reported as lost.
            _ = work.Exception;
            budget.Dispose();
            permit.Dispose();
        }
    }

    /// <summary>Frees the gate. Jobs that are running go on.</summary>
    public void Dispose() => handle.Dispose();
}
