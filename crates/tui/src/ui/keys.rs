//! Names for keys, which commands are bound by and the key bar shows.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// `r`, `Space`, `PageUp`, `Ctrl-C`.
pub fn key_name(key: &KeyEvent) -> String {
    let name = match key.code {
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(ch) => ch.into(),
        KeyCode::F(number) => format!("F{number}"),
        KeyCode::BackTab => "Shift-Tab".into(),
        code => format!("{code:?}"),
    };
    match key.modifiers - KeyModifiers::SHIFT {
        // A terminal sends these for a line feed and for a return.
        KeyModifiers::CONTROL if name == "j" || name == "m" => "Enter".into(),
        KeyModifiers::CONTROL => format!("Ctrl-{}", name.to_uppercase()),
        KeyModifiers::ALT => format!("Alt-{name}"),
        _ => name,
    }
}

/// Whether a text field takes this key for editing, so that it runs no command.
pub fn is_text(key: &str) -> bool {
    key.chars().count() == 1 || matches!(key, "Space" | "Left" | "Right" | "Home" | "End")
}
