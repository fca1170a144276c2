//! The commands that work on every screen. A view's own command for the same key comes first.

use crate::message::Effect;
use crate::model::{Filter, RunTarget};
use crate::popups::{check, forms, save_run};
use crate::ui::Navigation;
use crate::view::{AppRequest, Command, Commands, Destination};

pub struct GlobalCommands;

impl Commands for GlobalCommands {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::<Self>::new(&["Esc"], "cancel", "Cancel the run, keeping the results so far", |_, cx| {
            cx.model.cancel_run()
        })
        .when(|_, model| model.is_running()),
        Command::new(&["r"], "run", "Run the selection, or else your files, or else the embedded suites", |_, cx| {
            cx.model.run(RunTarget::Default(Filter::default()))
        }),
        Command::<Self>::new(&["n"], "failures", "Go to the failures", |_, cx| {
            let first = cx.model.results.failures().next();
            cx.requests.extend(first.map(|cell_id| AppRequest::GoTo(Destination::Failure(cell_id))));
        })
        .when(|_, model| model.results.failure_count() > 0),
        Command::new(
            &["o"],
            "open",
            "Open a suite, a folder of suites, a file of checks or a saved report",
            |_, cx| cx.open(forms::open_path()),
        ),
        Command::new(&["c"], "check", "Check a function of your own against the host", |_, cx| {
            cx.open(check::form(cx.model))
        }),
        Command::new(&["F"], "fuzz", "Fuzz the compiler with random programs", |_, cx| cx.open(forms::fuzz())),
        Command::new(&["S"], "sweep", "Sweep some operations, a width, a field or a curve", |_, cx| {
            cx.open(forms::sweep(cx.model))
        }),
        Command::new(&["O"], "", "Set the options: back end, seed, baseline and more", |_, cx| {
            cx.open(forms::options(cx.model))
        }),
        Command::new(&["D"], "", "Compare two saved reports", |_, cx| cx.open(forms::compare_reports(cx.model))),
        Command::<Self>::new(&["w"], "", "Write the last run's report, or a baseline, to a file", |_, cx| {
            cx.open(save_run::form(cx.model))
        })
        .when(|_, model| model.last_report.is_some()),
        Command::new(&["Up", "k"], "", "Up a line", |_, cx| cx.request(AppRequest::Navigate(Navigation::Lines(-1)))),
        Command::new(&["Down", "j"], "", "Down a line", |_, cx| cx.request(AppRequest::Navigate(Navigation::Lines(1)))),
        Command::new(&["PageUp"], "", "Up a page", |_, cx| cx.request(AppRequest::Navigate(Navigation::Pages(-1)))),
        Command::new(&["PageDown"], "", "Down a page", |_, cx| cx.request(AppRequest::Navigate(Navigation::Pages(1)))),
        Command::new(&["Home", "g"], "", "To the top", |_, cx| cx.request(AppRequest::Navigate(Navigation::Home))),
        Command::new(&["End", "G"], "", "To the bottom", |_, cx| cx.request(AppRequest::Navigate(Navigation::End))),
        Command::new(&["Tab", "Shift-Tab"], "", "To the other pane", |_, cx| {
            cx.request(AppRequest::Navigate(Navigation::OtherPane))
        }),
        Command::new(&["M"], "", "Release the mouse, to select text, or capture it again", |_, cx| {
            cx.model.captures_mouse ^= true;
            cx.effect(Effect::CaptureMouse(cx.model.captures_mouse));
            cx.model.notify(if cx.model.captures_mouse {
                "The lab has the mouse"
            } else {
                "The terminal has the mouse"
            });
        }),
        Command::new(&["Ctrl-Z"], "", "Suspend the lab", |_, cx| cx.effect(Effect::Suspend)),
        Command::new(&["?", "F1"], "help", "Show these keys", |_, cx| cx.request(AppRequest::Help)),
        Command::new(&["q", "Ctrl-C"], "quit", "Quit", |_, cx| cx.effect(Effect::Quit)),
    ];
}
