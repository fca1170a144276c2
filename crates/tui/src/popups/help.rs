//! Every key of the view beneath, and those that work everywhere.

use ratatui::layout::Rect;

use crate::model::Model;
use crate::ui::Role::{Key, Plain};
use crate::ui::{Canvas, Navigation, Page, Pager, centred};
use crate::view::{AnyView, AppRequest, Command, Commands, Context, KeyHint, View};

const WIDTH: u16 = 88;
const KEYS_WIDTH: usize = 14;

pub struct Help {
    /// Each has a heading, and keys with what they do.
    sections: [(String, Vec<(String, &'static str)>); 2],
    pager: Pager,
}

impl Commands for Help {
    const COMMANDS: &'static [Command<Self>] =
        &[Command::new(&["Esc", "?", "F1", "Enter"], "close", "Close help", |_, cx| {
            cx.request(AppRequest::ClosePopup)
        })];
}

impl Help {
    pub fn of(view: &dyn AnyView, global_hints: Vec<KeyHint>, panels: usize, model: &Model) -> Self {
        let entries = |hints: Vec<KeyHint>| Vec::from_iter(hints.iter().map(|hint| (hint.keys.join(" "), hint.help)));
        let mut global = vec![(format!("1 to {panels}"), "Show that screen")];
        global.extend(entries(global_hints));
        let sections = [(view.title().into(), entries(view.hints(model))), ("Everywhere".into(), global)];
        Self { sections, pager: Pager::default() }
    }

    fn page(&self, area: Rect) -> Page {
        let mut page = Pager::page_for(area);
        for (heading, entries) in &self.sections {
            page.heading(heading);
            entries.iter().for_each(|(keys, help)| {
                page.hanging(vec![Key.of(format!("{keys:KEYS_WIDTH$} "))], vec![Plain.of(help)])
            });
        }
        page
    }
}

impl View for Help {
    fn title(&self) -> &str {
        "Help"
    }

    fn navigate(&mut self, navigation: Navigation, _: &mut Context) {
        self.pager.navigate(navigation);
    }

    fn prepare(&mut self, cx: &mut Context) {
        let page = self.page(centred(cx.area, WIDTH, 3));
        self.pager.show(centred(cx.area, WIDTH, page.rows().len() + 2), self.title().into(), page);
    }

    fn draw(&self, _: &Model, _: Rect, canvas: &mut Canvas) {
        self.pager.draw(true, "", canvas);
    }
}
