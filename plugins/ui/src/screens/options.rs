//! The volume, fullscreen, quality and language options, which the profile keeps.

use kumiki::Quality;
use kumiki::prelude::*;

use crate::theme::Language;
use crate::widgets::{Changed, Choice, Slider, Toggle};

#[resource(profile)]
#[derive(Clone, Default, PartialEq)]
struct Options {
    /// A volume without a group is the master volume.
    volumes: Vec<(Option<SoundGroup>, f32)>,
    fullscreen: Option<bool>,
}

/// The options as the engine last got them. In between, the game can still change a volume itself.
#[resource]
#[derive(Default)]
struct Applied {
    options: Options,
}

#[processor(late)]
fn apply_options(cx: &Context, options: &Options, applied: &mut Applied) {
    if applied.options != *options {
        applied.options = options.clone();
        for &(group, volume) in &options.volumes {
            group.map_or_else(|| cx.set_master_volume(volume), |group| cx.set_group_volume(group, volume));
        }
        options.fullscreen.into_iter().for_each(|is_fullscreen| cx.set_fullscreen(is_fullscreen));
    }
}

/// On a slider, sets the volume of a group of sounds, or without one the master volume.
#[component]
#[derive(Default)]
struct Volume {
    group: Option<SoundGroup>,
}

#[on_add]
fn show_volume(cx: &Context, me: Object, volume: &Volume) -> Result {
    cx.get_mut::<Slider>(me)?.value = volume.group.map_or_else(|| cx.master_volume(), |group| cx.group_volume(group));
    Ok(())
}

#[handler]
fn keep_volume(_: &Changed, volume: &Volume, slider: &Slider, options: &mut Options) {
    options.volumes.retain(|&(group, _)| group != volume.group);
    options.volumes.push((volume.group, slider.value));
}

/// On a toggle, switches fullscreen.
#[component]
#[derive(Default)]
struct Fullscreen;

#[on_add]
fn show_fullscreen(cx: &Context, me: Object, _: &Fullscreen) -> Result {
    cx.get_mut::<Toggle>(me)?.on = cx.input().is_fullscreen();
    Ok(())
}

#[handler]
fn keep_fullscreen(_: &Changed, _: &Fullscreen, toggle: &Toggle, options: &mut Options) {
    options.fullscreen = Some(toggle.on);
}

/// On a choice, sets the quality of the picture. Its options are auto, high, medium, low and lowest, in that order.
#[component]
#[derive(Default)]
struct Qualities;

#[on_add]
fn show_quality(cx: &Context, me: Object, _: &Qualities) -> Result {
    cx.get_mut::<Choice>(me)?.selected = Quality::ALL.iter().position(|&it| it == cx.quality()).unwrap_or(0);
    Ok(())
}

#[handler]
fn keep_quality(cx: &Context, _: &Changed, _: &Qualities, choice: &Choice) {
    cx.set_quality(Quality::ALL.get(choice.selected).copied().unwrap_or_default());
}

/// On a choice, sets the `Language`.
#[component]
#[derive(Default)]
struct Languages {
    /// The translations for each option. An empty path stands for the texts as they are written.
    files: Vec<Asset>,
}

#[on_add]
fn show_language(cx: &Context, me: Object, languages: &Languages, language: &Language) -> Result {
    cx.get_mut::<Choice>(me)?.selected = languages.files.iter().position(|&file| file == language.file).unwrap_or(0);
    Ok(())
}

#[handler]
fn keep_language(_: &Changed, languages: &Languages, choice: &Choice, language: &mut Language) {
    language.file = languages.files.get(choice.selected).copied().unwrap_or_default();
}
