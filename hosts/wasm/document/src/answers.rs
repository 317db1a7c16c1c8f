//! The library's results, in the shapes that `js/document/results.ts` declares.

use crate::tape::Tape;
use pdfbound::Outcome;
use pdfbound::outcomes::Checksum;
use pdfbound_document::image::Image;
use pdfbound_document::{Advice, CheckReport, Data, Error, RangeDocument, Repair, StreamReader};

fn option(advice: Advice) -> &'static str {
    crate::spelling::option(advice.name())
}

impl Tape {
    /// Three fields: where the decoder found `fault`.
    fn place(&mut self, fault: Option<pdfbound::Error>) {
        let stage = fault.and_then(|fault| fault.stage());
        self.field("stage").optional(stage.map(|(stage, _)| stage as u64), Self::number);
        self.field("filter").optional(stage.map(|(_, filter)| filter), Self::word);
        self.field("offset").optional(fault.and_then(|fault| fault.offset()), Self::number);
    }

    pub(crate) fn failure(&mut self, outcome: Outcome, message: String, error: Option<&Error>) {
        let fault = if let Some(Error::Data(fault)) = error { Some(*fault) } else { None };
        self.object(7);
        self.field("outcome").word(outcome.code());
        self.field("message").text(message);
        self.place(fault);
        self.field("repairable").boolean(fault.is_some_and(|fault| fault.is_repairable()));
        self.field("needsPassword").boolean(matches!(error, Some(Error::NeedsPassword)));
    }

    pub(crate) fn error(&mut self, error: &Error) {
        self.failure(error.outcome(), error.spelt(option), Some(error));
    }

    fn repair(&mut self, repair: Repair) {
        self.object(5);
        self.place(if let Repair::Data(repair) = &repair { Some(repair.fault()) } else { None });
        self.field("message").text(repair.to_string());
        self.field("losesData").boolean(repair.loses_data());
    }

    fn account(
        &mut self,
        checksum: Checksum,
        stops_at: Option<&'static str>,
        repairs: Vec<Repair>,
    ) {
        let outcome = if repairs.is_empty() { Outcome::Ok } else { Outcome::Repaired };
        self.object(4);
        self.field("outcome").word(outcome.code());
        self.field("checksum").word(checksum.code());
        self.field("repairs").array(repairs, Self::repair);
        self.field("stopsAt").optional(stops_at, Self::word);
    }

    pub(crate) fn data(&mut self, data: Data) {
        self.object(2);
        self.field("bytes").bytes(data.bytes);
        self.field("report").account(data.checksum, data.stops_at, data.repairs);
    }

    /// The chunk that was read last, or the report once there are no more.
    pub(crate) fn chunk(&mut self, stream: &StreamReader) {
        match stream.chunk() {
            [] => self.account(
                stream.report().checksum,
                stream.stops_at(),
                stream.repairs().collect(),
            ),
            chunk => self.bytes(chunk.to_vec()),
        }
    }

    pub(crate) fn image(&mut self, image: Image) {
        self.object(3);
        self.field("width").number(image.width);
        self.field("height").number(image.height);
        self.field("bytes").number(image.bytes);
    }

    pub(crate) fn state(&mut self, document: &RangeDocument) {
        self.object(4);
        self.field("lookupBytes").number(document.lookup_bytes());
        self.field("peakBufferBytes").number(document.peak_buffer_bytes());
        self.field("encrypted").boolean(document.is_encrypted());
        self.field("repairs").array(document.repairs(), Self::repair);
    }

    /// As JSON, so that its keys are spelt in one place for every language.
    pub(crate) fn check_report(&mut self, mut report: CheckReport) {
        report.respell(option);
        self.text(serde_json::to_string(&report).expect("a report has only strings for keys"));
    }
}
