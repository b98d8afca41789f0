//! The stable names of problems. `docs/problems.md` gives each one's remedy.

macro_rules! codes {
    ($($variant:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code { $($variant),* }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }
    };
}

codes! {
    AssetError "asset-error"
    AssetUnset "asset-unset"
    BadSetting "bad-setting"
    BorrowConflict "borrow-conflict"
    BuildFailed "build-failed"
    CallbackError "callback-error"
    CallbackPanic "callback-panic"
    CameraCycle "camera-cycle"
    CommandLimit "command-limit"
    DataPanic "data-panic"
    DeadObject "dead-object"
    DuplicateAsset "duplicate-asset"
    DuplicateImporter "duplicate-importer"
    DuplicatePlugin "duplicate-plugin"
    DuplicateType "duplicate-type"
    EnginePanic "engine-panic"
    ForeignWrite "foreign-write"
    InboxLimit "inbox-limit"
    InvalidArgument "invalid-argument"
    JobFailed "job-failed"
    JournalLimit "journal-limit"
    LibraryCrashed "library-crashed"
    LibraryDamaged "library-damaged"
    LibraryForeign "library-foreign"
    LibraryHung "library-hung"
    LibraryRejected "library-rejected"
    LibraryUnreadable "library-unreadable"
    LoadRefused "load-refused"
    MigrationFailed "migration-failed"
    MigrationLoss "migration-loss"
    MissingComponent "missing-component"
    ModSkipped "mod-skipped"
    NoDevice "no-device"
    OrderCycle "order-cycle"
    ParentCycle "parent-cycle"
    PluginCrashed "plugin-crashed"
    PluginError "plugin-error"
    PluginWaiting "plugin-waiting"
    ProfileError "profile-error"
    RecordingFailed "recording-failed"
    ReloadLimit "reload-limit"
    ReplayDiffers "replay-differs"
    ReplayDoubt "replay-doubt"
    RoutineHeld "coroutine-held"
    RoutineRestarted "coroutine-restarted"
    Runaway "coroutine-runaway"
    SaveFailed "save-failed"
    SceneError "scene-error"
    SlowCall "slow-call"
    TimelineLimit "timeline-limit"
    TypeAbsent "type-absent"
    UnknownAction "unknown-action"
    UnknownClip "unknown-clip"
    UnsupportedFeature "unsupported-feature"
    UnusedComponent "unused-component"
    ViewUnbound "view-unbound"
}

impl Code {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    pub fn is_warning(self) -> bool {
        matches!(
            self,
            Self::AssetUnset
                | Self::CameraCycle
                | Self::JournalLimit
                | Self::MigrationLoss
                | Self::NoDevice
                | Self::PluginWaiting
                | Self::ReplayDoubt
                | Self::RoutineHeld
                | Self::RoutineRestarted
                | Self::SlowCall
                | Self::TimelineLimit
                | Self::TypeAbsent
                | Self::UnsupportedFeature
                | Self::UnusedComponent
                | Self::ViewUnbound
        )
    }
}
