//! The fonts that a text may use: its own, the built-in one, and those installed on the system.

use std::sync::{Arc, Weak};

use cosmic_text::fontdb::{Database, FaceInfo, Language, Source};
use cosmic_text::{Attrs, Family, FontSystem, Stretch, Style, Weight};
use foldhash::HashMap;
use kumiki::HanForms;
use kumiki_importers::font::FontFile;

/// The family name under which a set knows its first font, which no installed font can shadow.
const OWN_FAMILY: &str = "Kumiki text";

/// Each font file has sets of its own, so that a text looks the same whatever else has been shown.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FontSet {
    /// The hash of the font file.
    pub file: Option<u64>,
    /// With this, the installed fonts are in the set too.
    pub fallback: Option<HanForms>,
}

#[derive(Default)]
pub struct Fonts {
    sets: HashMap<FontSet, (Option<Weak<FontFile>>, FontSystem)>,
    /// Looked for when a glyph is first missing.
    installed: Option<Database>,
}

impl Fonts {
    /// `file` is the one that the set names.
    pub fn open(&mut self, set: FontSet, file: Option<&Arc<FontFile>>) -> &mut FontSystem {
        let open = || {
            let mut fonts = own_fonts(file);
            let (locale, region) = locale_and_region(set.fallback.unwrap_or_default());
            if set.fallback.is_some() {
                let mut installed: Vec<_> = self.installed.get_or_insert_with(find_installed).faces().collect();
                // What cosmic-text has no family for, such as CJK punctuation, comes from the first font that has it.
                let lacks = |face: &FaceInfo, word: &str| !face.families.iter().any(|(name, _)| name.contains(word));
                installed.sort_by_key(|&face| (lacks(face, region), lacks(face, "Sans"), &face.post_script_name));
                installed.into_iter().for_each(|face| _ = fonts.push_face_info(face.clone()));
            }
            (file.map(Arc::downgrade), FontSystem::new_with_locale_and_db(locale.to_owned(), fonts))
        };
        &mut self.sets.entry(set).or_insert_with(open).1
    }

    /// Frees the sets of files that are gone.
    pub fn evict_unused(&mut self) {
        self.sets.retain(|_, (file, _)| file.as_ref().is_none_or(|file| file.strong_count() > 0));
    }
}

/// What picks the first font of any set.
pub fn attributes(bold: bool) -> Attrs<'static> {
    Attrs::new().family(Family::Name(OWN_FAMILY)).weight(if bold { Weight::BOLD } else { Weight::NORMAL })
}

fn own_fonts(file: Option<&Arc<FontFile>>) -> Database {
    let mut fonts = Database::new();
    for bytes in [dejavu::sans::regular(), dejavu::sans::bold()] {
        fonts.load_font_source(Source::Binary(Arc::new(bytes)));
    }
    for built_in in fonts.faces().cloned().collect::<Vec<_>>() {
        fonts.push_face_info(FaceInfo {
            families: vec![(OWN_FAMILY.to_owned(), Language::English_UnitedStates)],
            weight: built_in.weight,
            style: Style::Normal,
            stretch: Stretch::Normal,
            ..file.map_or(built_in, |file| file.face.clone())
        });
    }
    fonts
}

fn find_installed() -> Database {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    fonts
}

/// cosmic-text knows only these very spellings: for `ja-JP` it would pick Chinese forms.
fn locale_and_region(forms: HanForms) -> (&'static str, &'static str) {
    match forms {
        HanForms::Japanese => ("ja", " JP"),
        HanForms::Simplified => ("zh-CN", " SC"),
        HanForms::Traditional => ("zh-TW", " TC"),
        HanForms::Korean => ("ko", " KR"),
    }
}
