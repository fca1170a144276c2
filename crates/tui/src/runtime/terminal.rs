//! Owns the terminal. It is put in raw mode for the lab, and restored on every way out, and also while an editor runs
//! or the lab is suspended.

use std::io::{self, BufWriter, Stdout, stdout};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::Command;
use std::{env, panic, process};

use crossterm::clipboard::CopyToClipboard;
use crossterm::cursor::Show;
use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::execute;
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;

use crate::app::App;
use crate::screen;
use crate::ui::Theme;

/// Rust's own exit code for a panic.
const PANICKED: i32 = 101;

/// Enough for a whole frame, so that it is not shown half drawn.
const FRAME_BYTES: usize = 1 << 16;

pub struct Terminal {
    /// It is never dropped, because ratatui's `drop` prints, and so panics if the terminal has hung up.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    theme: Theme,
    captures_mouse: bool,
}

/// Restores the terminal on exit, error, signal and panic. Each step is tried even if another fails.
fn restore() {
    _ = execute!(stdout(), DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, Show);
    _ = terminal::disable_raw_mode();
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

impl Terminal {
    pub fn enter(captures_mouse: bool) -> io::Result<Self> {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            // If another thread panicked, the event loop would go on drawing over the message.
            process::exit(PANICKED);
        }));
        let screen = ratatui::Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, stdout())))?;
        let mut terminal = Self { screen: ManuallyDrop::new(screen), theme: Theme::from_environment(), captures_mouse };
        terminal.acquire()?;
        Ok(terminal)
    }

    fn acquire(&mut self) -> io::Result<()> {
        terminal::enable_raw_mode()?;
        execute!(stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableBracketedPaste)?;
        // Forgets the last frame, so that all of the next is drawn.
        self.screen.swap_buffers();
        self.capture_mouse(self.captures_mouse)
    }

    pub fn area(&mut self) -> io::Result<Rect> {
        self.screen.autoresize()?;
        Ok(self.screen.get_frame().area())
    }

    pub fn draw(&mut self, app: &App) -> io::Result<()> {
        self.screen.draw(|frame| screen::draw(&app.views(), self.theme, frame)).map(drop)
    }

    pub fn capture_mouse(&mut self, captures: bool) -> io::Result<()> {
        self.captures_mouse = captures;
        if captures { execute!(stdout(), EnableMouseCapture) } else { execute!(stdout(), DisableMouseCapture) }
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    fn while_restored<T>(&mut self, action: impl FnOnce() -> T) -> io::Result<T> {
        restore();
        let outcome = action();
        self.acquire().map(|()| outcome)
    }

    pub fn suspend(&mut self) -> io::Result<()> {
        self.while_restored(|| signal_hook::low_level::raise(signal_hook::consts::SIGTSTP))?
    }

    /// Waits for the user's editor. The inner error says why it did not run.
    pub fn edit(&mut self, file: &Path, line: usize) -> io::Result<Result<(), String>> {
        let setting =
            ["VISUAL", "EDITOR"].into_iter().find_map(|name| env::var(name).ok().filter(|it| !it.trim().is_empty()));
        let editor = setting.unwrap_or("vi".into());
        let words = shlex::split(&editor).unwrap_or_default();
        let Some((program, arguments)) = words.split_first() else {
            return Ok(Err(format!("The editor `{editor}` is not a command.")));
        };
        // An absolute path cannot be taken for an option.
        let (mut command, file) = (Command::new(program), std::path::absolute(file).unwrap_or(file.into()));
        let place = format!("{}:{line}", file.display());
        match Path::new(program).file_name().and_then(|name| name.to_str()).unwrap_or_default() {
            "vi" | "vim" | "nvim" | "nano" | "emacs" | "emacsclient" | "kak" | "micro" | "hx" | "gvim" | "gedit"
            | "joe" | "mg" | "pico" => command.args(arguments).arg(format!("+{line}")).arg(file),
            "code" | "codium" => command.args(arguments).args(["--goto", &place]),
            "subl" | "zed" | "helix" => command.args(arguments).arg(place),
            _ => command.args(arguments).arg(file),
        };
        Ok(match self.while_restored(|| command.status())? {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(format!("The editor `{editor}` ended with {status}.")),
            Err(error) => Err(format!("Cannot start the editor `{editor}`: {error}. Set $EDITOR to yours.")),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    const IN_CHILD: &str = "CLARITH_PANIC_IN_TERMINAL";

    /// The test runs itself again in a pseudo-terminal, where a thread of the lab panics.
    #[test]
    fn a_panic_hands_the_terminal_back_before_it_is_printed() {
        if env::var_os(IN_CHILD).is_some() {
            let _terminal = Terminal::enter(true).unwrap();
            _ = std::thread::spawn(|| panic!("on purpose")).join();
            return;
        }
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let settings = || format!("{:?}", pair.master.get_termios().unwrap().local_flags);
        let (before, mut command) = (settings(), CommandBuilder::new(env::current_exe().unwrap()));
        command.args(["a_panic_hands_the_terminal_back", "--nocapture"]);
        command.env(IN_CHILD, "1");
        let mut child = pair.slave.spawn_command(command).unwrap();
        drop(pair.slave);
        let mut output = String::new();
        _ = pair.master.try_clone_reader().unwrap().read_to_string(&mut output);
        assert_eq!((child.wait().unwrap().exit_code(), settings()), (PANICKED as u32, before));

        let (earlier, _) = output.split_once("on purpose").expect(&output);
        // The alternate screen, the mouse and bracketed paste.
        for mode in [1049, 1000, 2004] {
            let [on, off] = ['h', 'l'].map(|end| earlier.rfind(&format!("\x1b[?{mode}{end}")));
            assert!(on.is_some() && on < off, "{mode} in {output:?}");
        }
    }
}
