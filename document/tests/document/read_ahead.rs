//! What the face for ranges fetches from books, in the layouts that producers write.
//!
//! The bounds on requests are what a read-ahead of 64 KiB takes that never stops short.

use crate::common::*;
use pdfbound::Settings;
use pdfbound_document::{CheckOptions, RangeDocument};
use pdfbound_fixtures::Random;
use pdfbound_fixtures::encrypt::{Encryptor, Scheme};
use pdfbound_fixtures::pdf::{self, Pdf};

const PAGES: u32 = 120;

/// The order of the objects.
#[derive(Clone, Copy, Debug)]
enum Order {
    PageContentImage,
    ImageContentPage,
    /// The pages' dictionaries come together, after all the streams.
    PagesLast,
    /// An object stream follows each twenty pages, with their dictionaries.
    PagesPacked,
    /// Each stream's `/Length` is an object after it.
    LengthsApart,
}

const ORDERS: [Order; 5] = [
    Order::PageContentImage,
    Order::ImageContentPage,
    Order::PagesLast,
    Order::PagesPacked,
    Order::LengthsApart,
];

/// The sizes of the streams. Each is drawn from a range.
#[derive(Clone, Copy, Debug)]
struct Sizes {
    content: [u64; 2],
    image: [u64; 2],
}

const SCANS: Sizes = Sizes { content: [1_500, 2_500], image: [100_000, 110_000] };
const MIXED: Sizes = Sizes { content: [200, 6_000], image: [1_000, 200_000] };
const FIGURES: Sizes = Sizes { content: [1_500, 2_500], image: [30_000, 50_000] };
const ICONS: Sizes = Sizes { content: [1_500, 2_500], image: [500, 8_000] };

/// The numbers of a page's objects. The lengths of its two streams come after these.
struct Page {
    dictionary: u32,
    content: u32,
    image: u32,
}

fn pages() -> impl Iterator<Item = Page> {
    let page = |first| Page { dictionary: first, content: first + 1, image: first + 2 };
    (1..=PAGES).map(move |place| page(10 * place))
}

fn book(order: Order, sizes: Sizes) -> Vec<u8> {
    let (mut pdf, mut random) = (Pdf::default(), Random(7));
    let kids: String = pages().map(|page| format!("{} 0 R ", page.dictionary)).collect();
    pdf.object(1, pdf::CATALOG).object(2, format!("<< /Type /Pages /Kids [{kids}] >>"));
    let mut stream = |pdf: &mut Pdf, number: u32, [least, most]: [u64; 2]| {
        let data = vec![b' '; (least + random.below(most - least)) as usize];
        if let Order::LengthsApart = order {
            pdf.stream(number, &format!("/Length {} 0 R", number + 2), &data);
            pdf.object(number + 2, data.len().to_string());
        } else {
            pdf.stream(number, "", &data);
        }
    };
    let mut waiting = Vec::new();
    for Page { dictionary, content, image } in pages() {
        let text = format!("<< /Type /Page /Parent 2 0 R /Contents {content} 0 R >>");
        if let Order::ImageContentPage = order {
            stream(&mut pdf, image, sizes.image);
            stream(&mut pdf, content, sizes.content);
            pdf.object(dictionary, text);
            continue;
        }
        if let Order::PagesLast | Order::PagesPacked = order {
            waiting.push((dictionary, text));
        } else {
            pdf.object(dictionary, text);
        }
        stream(&mut pdf, content, sizes.content);
        stream(&mut pdf, image, sizes.image);
        if matches!(order, Order::PagesPacked) && waiting.len() == 20 {
            pdf.packed(dictionary + 5, &std::mem::take(&mut waiting));
        }
    }
    for (number, text) in waiting {
        pdf.object(number, text);
    }
    pdf.with_xref_stream(ROOT)
}

fn opened(file: &[u8]) -> (Server<'_>, RangeDocument) {
    let mut server = Server::new(file);
    let task = RangeDocument::open(file.len() as u64, handle(Settings::default()), b"");
    let document = server.run(task).unwrap();
    (server, document)
}

/// Reads each page's dictionary, and then the `streams` of that page.
fn read_pages(file: &[u8], streams: fn(&Page) -> Vec<u32>) -> Server<'_> {
    let (mut server, document) = opened(file);
    for page in pages() {
        let dictionary = server.run(document.value(page.dictionary)).unwrap();
        assert_eq!(dictionary.get("Contents").as_reference().unwrap().number, page.content);
        for number in streams(&page) {
            let bytes = server.run(document.data(number)).unwrap().bytes;
            assert!(!bytes.is_empty() && bytes.iter().all(|&byte| byte == b' '));
        }
    }
    server
}

#[test]
fn the_content_of_every_page_comes_without_most_of_the_images() {
    // An image that lies wholly between two pages of one fetch saves a request, and comes along.
    let books = [
        (SCANS, 12, [121, 241, 121, 122, 121]),
        (MIXED, 25, [88, 184, 88, 90, 90]),
        (FIGURES, 67, [61, 121, 61, 61, 61]),
        (ICONS, 100, [8, 8, 5, 15, 11]),
    ];
    for (sizes, percent, requests) in books {
        for (order, most) in ORDERS.into_iter().zip(requests) {
            let file = book(order, sizes);
            let server = read_pages(&file, |page| vec![page.content]);
            let (reads, fetched) = (server.reads.len(), server.fetched());
            assert!(reads <= most, "{order:?} {sizes:?}: {reads}");
            assert!(100 * fetched <= percent * file.len() as u64, "{order:?} {sizes:?}: {fetched}");
        }
    }
}

#[test]
fn reading_the_images_too_takes_no_more_requests() {
    let books = [
        (SCANS, [241, 479, 241, 246, 360]),
        (MIXED, [153, 353, 165, 170, 189]),
        (FIGURES, [30, 122, 29, 70, 50]),
    ];
    for (sizes, requests) in books {
        for (order, most) in ORDERS.into_iter().zip(requests) {
            let file = book(order, sizes);
            let reads = read_pages(&file, |page| vec![page.content, page.image]).reads.len();
            assert!(reads <= most, "{order:?} {sizes:?}: {reads}");
        }
    }
}

#[test]
fn a_check_takes_no_more_requests() {
    for (order, most) in ORDERS.into_iter().zip([238, 281, 250, 249, 274]) {
        let file = book(order, MIXED);
        let (mut server, document) = opened(&file);
        assert_eq!(server.run(document.check(CheckOptions::default())).unwrap().error(), None);
        assert!(server.reads.len() <= most, "{order:?}: {}", server.reads.len());
    }
}

#[test]
fn a_long_stream_takes_no_more_requests() {
    let streams =
        [(70_000, 3, 3), (190_000, 3, 3), (950_000, 3, 5), (1_080_000, 3, 6), (9_000_000, 11, 13)];
    for (size, plain, encrypted) in streams {
        assert!(long_stream(size, false) <= plain, "{size}");
        assert!(long_stream(size, true) <= encrypted, "{size}");
    }
}

/// The requests that a small stream takes, and then one of `size` bytes right after it.
fn long_stream(size: usize, is_encrypted: bool) -> usize {
    let keys = Encryptor::new(Scheme::Rc4With40Bits, b"", b"owner");
    let mut pdf = Pdf::with_page("6 0 R");
    let skipped = (10..22).map(|number| (number, if number % 2 == 0 { 1_000 } else { 200_000 }));
    for (number, size) in skipped.chain([(6, 1_000), (7, size), (8, 200_000)]) {
        let data = vec![b' '; size];
        pdf.stream(number, "", &if is_encrypted { keys.stream(number, &data) } else { data });
    }
    let trailer = if is_encrypted { keys.trailer() } else { String::new() };
    let file = pdf.with_table(&format!("{ROOT} {trailer}"));
    let (mut server, document) = opened(&file);
    // After a few pages whose images were passed over, fetches stop short.
    for number in (10..22).step_by(2) {
        server.run(document.data(number)).unwrap();
    }
    server.reads.clear();
    server.run(document.data(6)).unwrap();
    assert!(server.run(document.data(7)).unwrap().bytes == vec![b' '; size]);
    assert!(server.reads.iter().all(|range| range.end - range.start <= 1 << 20));
    server.reads.len()
}
