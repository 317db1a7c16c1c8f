using System.Collections;
using UglyToad.PdfPig.Filters;

namespace Pdfbound.PdfPig;

/// <summary>A stream's filters: priced when they are taken by index, and as themselves when they are enumerated.</summary>
/// <remarks>
/// PdfPig decodes by index. It enumerates to look for its own sealed <see cref="CcittFaxDecodeFilter"/>, which
/// decides a fax image's colour space. Another item in the list would move each filter off its parameters.
/// </remarks>
internal sealed class FilterList(IFilter[] filters) : IReadOnlyList<IFilter>
{
    public int Count => filters.Length;

    public IFilter this[int index] => filters[index];

    public IEnumerator<IFilter> GetEnumerator() =>
        filters.Select(filter => filter is PricedCodec { Codec: CcittFaxDecodeFilter fax } ? fax : filter).GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}
