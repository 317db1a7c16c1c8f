//! Follows what some content uses, depth first, with a stack of its own.
//!
//! A form may look for names in the resources around it, as even setting a device colour does. One that
//! does not, and uses none that does, has the same price wherever it is drawn, and that is kept. Any
//! other is added up again in each place, from counts that are kept.

use super::content::Content;
use super::ledger::Cost;
use super::pen::State;
use super::{Dictionary, Scope, Walk, steps};
use crate::Value;
use crate::check::early::Step;
use crate::read::pages::{Objects, resolve, size};
use std::collections::BTreeSet;

/// The work of coming to a node.
const NODE_WORK: u64 = 256;

/// How an object is used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// As a form or an image, as its dictionary says.
    XObject,
    /// As content, whatever its dictionary says.
    Appearance,
    /// As a pattern or a soft mask. If it is no stream, it is a shading.
    Paint,
    /// As a glyph of the font in its state.
    Glyph,
}

/// An object that is drawn, and the state that it starts from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node {
    pub(super) object: u32,
    pub(super) role: Role,
    pub(super) state: State,
}

/// One drawing of a node, with all that it uses.
#[derive(Clone, Copy, Default)]
pub(super) struct Priced {
    cost: Cost,
    /// The most forms that are open at once in it, with itself, and the most saved states.
    nesting: u64,
    saves: u64,
}

/// What the dictionary of a stream says, if it is drawn as content.
#[derive(Clone)]
pub(super) struct Form {
    resources: Dictionary,
    /// The steps of reading the dictionary.
    steps: u64,
    is_group: bool,
    is_image: bool,
}

/// A node whose uses are being followed.
struct Frame {
    node: Node,
    /// How often the frame below uses it.
    times: u64,
    content: Content,
    /// The most that any of its uses so far has nested and saved.
    inner: Priced,
}

/// What coming to a node finds.
enum Arrival {
    Priced(Priced),
    Entered(Content),
}

impl Walk<'_, '_> {
    /// Adds all that `content`, which lies in `object`, uses to the ledger.
    pub(super) async fn follow(&mut self, content: Content, object: u32) -> Step<()> {
        let node = Node { object, role: Role::Appearance, state: State::default() };
        let mut stack = vec![Frame { node, times: 1, content, inner: Priced::default() }];
        // The nodes on the stack, and the states that they have saved.
        let mut open = BTreeSet::new();
        let mut saved = stack[0].content.saves;
        while let Some(frame) = stack.last_mut() {
            let Some((node, times)) = frame.content.uses.pop_first() else {
                if let Some(done) = stack.pop()
                    && let Some(outer) = stack.last_mut()
                {
                    open.remove(&done.node);
                    saved -= done.content.saves;
                    self.leave(done, outer)?;
                }
                continue;
            };
            if open.contains(&node) {
                let words = "it draws itself without end, which no setting allows; repair the file";
                return Err(self.file.ledger().endless(words, node.object).into());
            }
            let in_all = frame.content.times.saturating_mul(times);
            let depth = open.len() as u64;
            let (nesting, saves) = match self.arrive(node, &frame.content.scope, in_all).await? {
                Arrival::Priced(priced) => {
                    self.file.ledger().add(in_all, priced.cost, node.object)?;
                    frame.add(times, priced);
                    (depth + priced.nesting, saved + priced.saves)
                }
                Arrival::Entered(content) => {
                    open.insert(node);
                    saved += content.saves;
                    stack.push(Frame { node, times, content, inner: Priced::default() });
                    (depth + 1, saved)
                }
            };
            let ledger = self.file.ledger();
            ledger.hold(nesting, ledger.limits.nesting, node.object)?;
            ledger.hold(saves, ledger.limits.saves, node.object)?;
        }
        Ok(())
    }

    /// Comes to `node`, which is drawn `times` in all, from content in `outer`.
    async fn arrive(&mut self, node: Node, outer: &Scope, times: u64) -> Step<Arrival> {
        self.file.work(NODE_WORK)?;
        if let Some(&priced) = self.priced.get(&node) {
            return Ok(Arrival::Priced(priced));
        }
        let leaf = |cost| Ok(Arrival::Priced(Priced { cost, ..Priced::default() }));
        if let (Some(&cost), Role::XObject) = (self.images.get(&node.object), node.role) {
            return leaf(cost);
        }
        let Some(form) = self.form(node.object).await? else {
            let cost = Cost::of_steps(Box::pin(self.weigh_object(node.object)).await?);
            self.priced.insert(node, Priced { cost, ..Priced::default() });
            return leaf(cost);
        };
        if form.is_image && node.role == Role::XObject {
            return leaf(Box::pin(self.image(node.object)).await?);
        }

        let (scope, times) = match node.role {
            Role::Glyph => (outer.within(self.fonts.resources(node.state.font)), 1),
            Role::XObject | Role::Appearance | Role::Paint => (outer.clone(), times),
        };
        let mut content = Content::new(scope.within(&form.resources), times);
        let loading = self.load(&content.scope).await?;
        let loading = if form.resources.is_some() { loading } else { 0 };
        self.charge(
            &mut content,
            Cost::of_steps(form.steps).plus(1, Cost::of_steps(steps::FORM + loading)),
            node.object,
        )?;
        // A soft mask applies to a group as a whole, and otherwise to each thing in the form.
        let state = State { mask: if form.is_group { 0 } else { node.state.mask }, ..node.state };
        Box::pin(self.read(&mut content, &[node.object], state)).await?;
        Ok(Arrival::Entered(content))
    }

    /// Adds a node that is done to the one that uses it.
    fn leave(&mut self, done: Frame, outer: &mut Frame) -> Step<()> {
        let Frame { node, times, content, inner } = done;
        let mut priced = Priced {
            cost: content.cost,
            nesting: inner.nesting + 1,
            saves: content.saves + inner.saves,
        };
        if node.role == Role::Glyph {
            // A parser reads a glyph once, and the ledger has had that.
            priced.cost = priced.cost.as_kept_glyph();
            let others = outer.content.times.saturating_mul(times) - 1;
            self.file.ledger().add(others, priced.cost, node.object)?;
        }
        if content.level > outer.content.scope.level() {
            self.priced.insert(node, priced);
        }
        outer.content.level = outer.content.level.min(content.level);
        outer.add(times, priced);
        Ok(())
    }

    /// What the dictionary of stream `number` says. `None` if it is no stream.
    async fn form(&mut self, number: u32) -> Step<Option<Form>> {
        if let Some(known) = self.forms.get(Some(number)) {
            return Ok(Some(known));
        }
        let (mut dictionary, true) = self.file.object(number).await? else { return Ok(None) };
        let has_size = ["Width", "Height"].iter().all(|key| !dictionary.get(key).is_null());
        let is_image = match resolve(&mut self.file, dictionary.take("Subtype")).await? {
            Value::Name(subtype) => subtype == b"Image",
            _ => has_size && dictionary.get("BBox").is_null(),
        };
        let of_resources = dictionary.get("Resources").number();
        let resources =
            self.resources.dictionary(&mut self.file, dictionary.take("Resources")).await?;
        let weight = resources.as_deref().map_or(0, size);
        let is_group = !dictionary.get("Group").is_null();
        self.require_end(dictionary.get(if is_image { "ColorSpace" } else { "Group" }), number)
            .await?;
        let of_group = self.weigh(dictionary.get("Group")).await?;
        let steps = self.reading(Some(number), dictionary.size()) + self.reading(of_resources, 0);
        let steps = steps.saturating_add(of_group);
        let form = Form { resources, steps, is_group, is_image };
        self.forms.insert(Some(number), &form, weight);
        Ok(Some(form))
    }
}

impl Frame {
    fn add(&mut self, times: u64, used: Priced) {
        self.content.cost = self.content.cost.plus(times, used.cost);
        self.inner.nesting = self.inner.nesting.max(used.nesting);
        self.inner.saves = self.inner.saves.max(used.saves);
    }
}
