//! The folders for a user's config, cache and saved state.

use std::path::PathBuf;

use etcetera::BaseStrategy;

/// Where clarith keeps one user's files, by the custom of the system.
pub struct UserFolders {
    pub config: PathBuf,
    pub cache: PathBuf,
    pub state: PathBuf,
    pub data: PathBuf,
}

impl UserFolders {
    /// `None` for a user without a home.
    pub fn find() -> Option<Self> {
        let base = etcetera::choose_base_strategy().ok()?;
        Some(Self {
            config: base.config_dir().join("clarith"),
            cache: base.cache_dir().join("clarith"),
            data: base.data_dir().join("clarith"),
            state: base.state_dir().unwrap_or(base.data_dir()).join("clarith"),
        })
    }
}
