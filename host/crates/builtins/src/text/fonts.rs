//! The fonts that a text may use: its own, the built-in one, and those installed on the system.

use std::sync::{Arc, Weak};

use cosmic_text::fontdb::{Database, FaceInfo, Language, Query, Source};
use cosmic_text::{Attrs, Family, FontSystem, Stretch, Style, Weight};
use foldhash::HashMap;
use kumiki::HanForms;
use kumiki_importers::font::FontFile;

/// The family name given to each set's primary font, so that no installed font can shadow it.
const OWN_FAMILY: &str = "Kumiki text";

/// Each font file has its own sets, so that text looks the same regardless of what else has been drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FontSet {
    /// The hash of the font file.
    pub file: Option<u64>,
    /// If set, the system's installed fonts are in the set too.
    pub fallback: Option<HanForms>,
}

#[derive(Default)]
pub struct Fonts {
    sets: HashMap<FontSet, (Option<Weak<FontFile>>, FontSystem)>,
    /// The system's fonts, loaded the first time that a glyph is missing.
    installed: Option<Database>,
}

impl Fonts {
    /// `file` must be the font file whose hash is in `set`.
    pub fn open(&mut self, set: FontSet, file: Option<&Arc<FontFile>>) -> &mut FontSystem {
        let open = || {
            let mut fonts = own_fonts(file);
            let (locale, region) = locale_and_region(set.fallback.unwrap_or_default());
            if set.fallback.is_some() {
                let mut installed: Vec<_> = self.installed.get_or_insert_with(find_installed).faces().collect();
                // Without a fallback family, as for CJK punctuation, cosmic-text takes the first font with the glyph.
                let lacks = |face: &FaceInfo, word: &str| !face.families.iter().any(|(name, _)| name.contains(word));
                installed.sort_by_key(|&face| (lacks(face, region), lacks(face, "Sans"), &face.post_script_name));
                installed.into_iter().for_each(|face| _ = fonts.push_face_info(face.clone()));
            }
            (file.map(Arc::downgrade), FontSystem::new_with_locale_and_db(locale.to_owned(), fonts))
        };
        &mut self.sets.entry(set).or_insert_with(open).1
    }

    /// Frees the sets whose font files have been dropped.
    pub fn evict_unused(&mut self) {
        self.sets.retain(|_, (file, _)| file.as_ref().is_none_or(|file| file.strong_count() > 0));
    }
}

/// The attributes that select the primary font of any set.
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

/// The file of an installed font for Japanese, which also has most Chinese characters, and the font's index in it.
pub fn installed_cjk_font() -> Option<(Vec<u8>, u32)> {
    const FAMILIES: [&str; 8] = [
        "Noto Sans CJK JP",
        "Noto Sans JP",
        "Hiragino Sans",
        "Yu Gothic",
        "Meiryo",
        "MS Gothic",
        "IPAGothic",
        "Droid Sans Fallback",
    ];
    let (fonts, families) = (find_installed(), FAMILIES.map(Family::Name));
    let face = fonts.query(&Query { families: &families, ..Query::default() })?;
    fonts.with_face_data(face, |bytes, index| (bytes.to_vec(), index))
}

fn find_installed() -> Database {
    let mut fonts = Database::new();
    // In a browser this finds none.
    fonts.load_system_fonts();
    fonts
}

/// cosmic-text recognizes only these exact locale names: for `ja-JP` it would pick Chinese forms.
fn locale_and_region(forms: HanForms) -> (&'static str, &'static str) {
    match forms {
        HanForms::Japanese => ("ja", " JP"),
        HanForms::Simplified => ("zh-CN", " SC"),
        HanForms::Traditional => ("zh-TW", " TC"),
        HanForms::Korean => ("ko", " KR"),
    }
}
