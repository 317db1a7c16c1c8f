using Microsoft.Win32.SafeHandles;

namespace Pdfbound.Native;

internal sealed class BudgetHandle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    protected override bool ReleaseHandle()
    {
        Library.pdfbound_budget_free(handle);
        return true;
    }
}

internal sealed class GateHandle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    protected override bool ReleaseHandle()
    {
        Library.pdfbound_gate_free(handle);
        return true;
    }
}

internal sealed class PermitHandle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    protected override bool ReleaseHandle()
    {
        Library.pdfbound_permit_free(handle);
        return true;
    }
}

internal sealed class GuardHandle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    protected override bool ReleaseHandle()
    {
        Library.pdfbound_guard_free(handle);
        return true;
    }
}

internal sealed class PlanHandle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    protected override bool ReleaseHandle()
    {
        Library.pdfbound_plan_free(handle);
        return true;
    }
}

internal sealed class DecoderHandle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    protected override bool ReleaseHandle()
    {
        Library.pdfbound_decoder_free(handle);
        return true;
    }
}

internal sealed class DocumentHandle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    protected override bool ReleaseHandle()
    {
        Library.pdfbound_document_free(handle);
        return true;
    }
}

internal sealed class TaskHandle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    protected override bool ReleaseHandle()
    {
        Library.pdfbound_task_free(handle);
        return true;
    }
}
