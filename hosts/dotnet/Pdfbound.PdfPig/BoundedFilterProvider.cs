using UglyToad.PdfPig.Core;
using UglyToad.PdfPig.Filters;
using UglyToad.PdfPig.Tokens;

namespace Pdfbound.PdfPig;

/// <summary>
/// A provider for <c>ParsingOptions.FilterProvider</c> that decodes one document under one budget.
/// <see cref="BoundedPdf"/> does all that it needs. Without that, call <see cref="Open"/> before
/// PdfPig opens the file, and <see cref="ThrowIfRefused"/> before the result is used.
/// </summary>
public sealed class BoundedFilterProvider : IFilterProvider, IDisposable
{
    private const int MaxRepairs = 100;

    private static readonly Version? PdfPigVersion = typeof(IFilter).Assembly.GetName().Version;

    private static readonly HashSet<string> Codecs =
        ["CCITTFaxDecode", "CCF", "DCTDecode", "DCT", "JBIG2Decode", "JPXDecode"];

    private static readonly string[] AllNames =
    [
        "ASCII85Decode",
        "ASCIIHexDecode",
        "BrotliDecode",
        "FlateDecode",
        "LZWDecode",
        "RunLengthDecode",
        "CCITTFaxDecode",
        "DCTDecode",
        "JBIG2Decode",
        "JPXDecode",
    ];

    private readonly IFilterProvider codecs;
    private readonly List<Repair> repairs = [];
    private string? refusedDamage;

    /// <summary>A provider for one document. It is lenient unless the budget's settings say that it is not.</summary>
    /// <param name="budget">The document's budget.</param>
    /// <param name="codecs">Where the image codecs come from, if not from PdfPig. Each stream is priced first.</param>
    public BoundedFilterProvider(Budget budget, IFilterProvider? codecs = null)
    {
        ArgumentNullException.ThrowIfNull(budget);
        Budget = budget;
        Guard = new ParserGuard(budget, refuseDefaultTints: PdfPigVersion < new Version(0, 1, 16));
        this.codecs = codecs ?? DefaultFilterProvider.Instance;
    }

    /// <summary>The document's budget.</summary>
    public Budget Budget { get; }

    /// <summary>The first 100 different faults that decoding has got past.</summary>
    public IReadOnlyList<Repair> Repairs
    {
        get
        {
            lock (repairs)
            {
                return [.. repairs];
            }
        }
    }

    internal ParserGuard Guard { get; }

    /// <summary>Prices the file's structure and its drawing, and requires it to have one reading.</summary>
    /// <param name="file">The file that PdfPig is about to open.</param>
    /// <param name="passwords">Those that PdfPig will try, besides the empty one.</param>
    /// <exception cref="PdfboundException">The file is refused, and PdfPig must not open it.</exception>
    public void Open(ReadOnlyMemory<byte> file, params string[] passwords) => Note(Guard.Admit(file, passwords));

    /// <summary>Throws the limit, or in strict mode the damage, that PdfPig may have swallowed.</summary>
    public void ThrowIfRefused()
    {
        Budget.ThrowIfTripped();
        if (refusedDamage is not null)
        {
            throw new DamagedException(refusedDamage);
        }
    }

    /// <inheritdoc/>
    public IReadOnlyList<IFilter> GetFilters(DictionaryToken dictionary)
    {
        ArgumentNullException.ThrowIfNull(dictionary);
        if (!dictionary.TryGet(NameToken.Filter, out IToken? filters) && !dictionary.TryGet(NameToken.F, out filters))
        {
            return [];
        }

        IReadOnlyList<IToken> names = filters is ArrayToken array ? array.Data : [filters];
        return names.All(name => name is NameToken)
            ? GetNamedFilters([.. names.Cast<NameToken>()])
            : throw new PdfDocumentFormatException("/Filter is not a name or an array of names.");
    }

    /// <inheritdoc/>
    public IReadOnlyList<IFilter> GetNamedFilters(IReadOnlyList<NameToken> names)
    {
        ArgumentNullException.ThrowIfNull(names);
        var filters = new IFilter[names.Count];
        int start = 0;
        for (int place = 0; place < names.Count; place++)
        {
            if (Codecs.Contains(names[place].Data))
            {
                IFilter codec = codecs.GetNamedFilters([names[place]])[0];
                filters[place] = codec.IsSupported ? new PricedCodec(this, names[place].Data, codec) : codec;
                start = place + 1;
            }
            else
            {
                // The last filter of a run decodes all of it, so that no inner stage is held.
                bool isLast = place + 1 == names.Count || Codecs.Contains(names[place + 1].Data);
                filters[place] = isLast ? new ChainFilter(this, names, start, place + 1) : PassThrough.Instance;
            }
        }

        return new FilterList(filters);
    }

    /// <inheritdoc/>
    public IReadOnlyList<IFilter> GetAllFilters() =>
        [.. AllNames.Select(name => GetNamedFilters([NameToken.Create(name)])[0])];

    /// <summary>Frees the provider. The budget stays the caller's.</summary>
    public void Dispose() => Guard.Dispose();

    /// <summary>Reports damage to a stream's data, or in strict mode refuses it.</summary>
    internal void NoteDamage(IReadOnlyList<Repair> found)
    {
        if (found.Count > 0 && Budget.Settings.Lenient == false)
        {
            refusedDamage ??= $"a stream needs a repair, and Lenient is false: {found[0].Message}";
            throw new DamagedException(refusedDamage);
        }

        Note(found);
    }

    private void Note(IReadOnlyList<Repair> found)
    {
        lock (repairs)
        {
            foreach (Repair repair in found)
            {
                if (repairs.Count < MaxRepairs && !repairs.Contains(repair))
                {
                    repairs.Add(repair);
                }
            }
        }
    }
}
