using System.Runtime.InteropServices;

[assembly: System.Runtime.CompilerServices.DisableRuntimeMarshalling]

namespace Pdfbound.Native;

/// <summary>The calls of pdfbound.h, which documents them.</summary>
internal static partial class Library
{
    public const uint Lenient = 1;
    public const uint CheckUpload = 1;
    public const uint CheckSizeOnly = 2;
    public const uint CheckSha256 = 4;
    public const uint GuardRefuseDefaultTints = 1;

    private const string Name = "libpdfbound";

    [LibraryImport(Name)]
    public static partial nint pdfbound_outcome_code(Outcome outcome);

    [LibraryImport(Name)]
    public static partial uint pdfbound_outcome_is_limit(Outcome outcome);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_settings_default(out NativeSettings settings);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_budget_from_settings(
        in NativeSettings settings, out BudgetHandle budget, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_budget_child(
        BudgetHandle parent, long maxDecoded, out BudgetHandle budget, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_budget_charge(BudgetHandle budget, long bytes, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_budget_check(BudgetHandle budget, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_budget_cancel(BudgetHandle budget);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_budget_decoded_bytes(BudgetHandle budget, out ulong bytes);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_gate_new(
        in NativeSettings settings, out GateHandle gate, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_gate_acquire(
        GateHandle gate, out PermitHandle permit, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_gate_counts(GateHandle gate, out NativeCounts counts);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_permit_budget(
        PermitHandle permit, out BudgetHandle budget, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_permit_cancel(PermitHandle permit);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_permit_expire(PermitHandle permit);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_permit_release(PermitHandle permit);

    [LibraryImport(Name, StringMarshalling = StringMarshalling.Utf8)]
    public static partial Outcome pdfbound_plan_new(
        string[] filters, nint count, uint flags, out PlanHandle plan, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_plan_stops_at(PlanHandle plan, out nint codec);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_decoder_new(
        PlanHandle plan, BudgetHandle budget, out DecoderHandle decoder, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_decoder_step(
        DecoderHandle decoder, ReadOnlySpan<byte> input, nint length, uint last, Span<byte> output, nint room,
        out NativeStep step, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_decoder_report(DecoderHandle decoder, out NativeReport report);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_decoder_repair(DecoderHandle decoder, nint place, out NativeError repair);

    [LibraryImport(Name, StringMarshalling = StringMarshalling.Utf8)]
    public static partial Outcome pdfbound_decode_up_to(
        BudgetHandle budget, string[] filters, nint count, uint flags, ReadOnlySpan<byte> input, nint length,
        long maxStream, out TaskHandle task, out NativeError error);

    [LibraryImport(Name, StringMarshalling = StringMarshalling.Utf8)]
    public static partial Outcome pdfbound_decode(
        BudgetHandle budget, string[] filters, nint count, uint flags, ReadOnlySpan<byte> input, nint length,
        out TaskHandle task, out NativeError error);

    [LibraryImport(Name, StringMarshalling = StringMarshalling.Utf8)]
    public static partial Outcome pdfbound_image_measure(
        BudgetHandle budget, string? dictionary, string? codec, string? parameters, ReadOnlySpan<byte> data,
        nint length, ReadOnlySpan<byte> globals, nint globalsLength, out NativeImage image, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_check(
        BudgetHandle budget, long size, byte[] password, nint length, uint flags, out TaskHandle task,
        out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_guard_new(
        BudgetHandle budget, long maxStream, uint flags, out GuardHandle guard, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_guard_admit(
        GuardHandle guard, long size, byte[] password, nint length, out TaskHandle task, out NativeError error);

    [LibraryImport(Name, StringMarshalling = StringMarshalling.Utf8)]
    public static partial Outcome pdfbound_guard_budget(
        GuardHandle guard, string filters, ReadOnlySpan<byte> input, nint length, out BudgetHandle budget,
        out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_document_open(
        BudgetHandle budget, long size, byte[] password, nint length, out TaskHandle task, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_document_trailer(
        DocumentHandle document, out TaskHandle task, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_document_stream_numbers(
        DocumentHandle document, out TaskHandle task, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_document_value(
        DocumentHandle document, uint number, out TaskHandle task, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_document_text(
        DocumentHandle document, uint number, out TaskHandle task, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_document_data(
        DocumentHandle document, uint number, out TaskHandle task, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_document_reader(
        DocumentHandle document, uint number, out TaskHandle task, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_document_image(
        DocumentHandle document, uint number, out TaskHandle task, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_document_facts(DocumentHandle document, out NativeFacts facts);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_document_repair(DocumentHandle document, nint place, out NativeError repair);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_task_step(TaskHandle task, out NativeRange range, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_task_feed(
        TaskHandle task, ReadOnlySpan<byte> input, nint length, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_task_next_chunk(TaskHandle task, out NativeError error);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_task_answer(TaskHandle task, out NativeAnswer answer);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_task_repair(TaskHandle task, nint place, out NativeError repair);

    [LibraryImport(Name)]
    public static partial Outcome pdfbound_task_document(
        TaskHandle task, out DocumentHandle document, out NativeError error);

    [LibraryImport(Name)]
    public static partial void pdfbound_budget_free(nint budget);

    [LibraryImport(Name)]
    public static partial void pdfbound_gate_free(nint gate);

    [LibraryImport(Name)]
    public static partial void pdfbound_permit_free(nint permit);

    [LibraryImport(Name)]
    public static partial void pdfbound_guard_free(nint guard);

    [LibraryImport(Name)]
    public static partial void pdfbound_plan_free(nint plan);

    [LibraryImport(Name)]
    public static partial void pdfbound_decoder_free(nint decoder);

    [LibraryImport(Name)]
    public static partial void pdfbound_document_free(nint document);

    [LibraryImport(Name)]
    public static partial void pdfbound_task_free(nint task);
}
