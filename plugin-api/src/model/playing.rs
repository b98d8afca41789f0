//! Playing clips, and waiting for them.

use std::panic::Location;

use crate::abi::Text;
use crate::abi::models::{ABSENT, ENDED, PLAYING, Play};
use crate::glue::engine;
use crate::{Co, Context, Object, ReadContext, Result};

/// An animation clip of a model, and how to play it. A bare name converts to a `Clip`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Clip<'a> {
    name: &'a str,
    /// `None` for a bare name, in which case the method that plays it decides.
    looping: Option<bool>,
    speed: f32,
    fade_seconds: f32,
}

impl<'a> Clip<'a> {
    /// No clip: the model's rest pose.
    pub const REST: Self = Self::looped("");

    /// A clip that loops until another clip replaces it.
    pub const fn looped(name: &'a str) -> Self {
        Self { name, looping: Some(true), speed: 1.0, fade_seconds: 0.0 }
    }

    /// A clip that plays once and holds its last pose. It restarts each time it is requested.
    pub const fn once(name: &'a str) -> Self {
        Self { looping: Some(false), ..Self::looped(name) }
    }

    /// Sets the playback speed. 1 is normal, and a negative speed plays backwards from the end.
    pub const fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Crossfades from the current pose over this many seconds, instead of switching immediately.
    pub const fn with_fade(self, seconds: f32) -> Self {
        Self { fade_seconds: seconds, ..self }
    }
}

impl<'a> From<&'a str> for Clip<'a> {
    fn from(name: &'a str) -> Self {
        Self { looping: None, ..Self::looped(name) }
    }
}

impl<'a> From<&'a String> for Clip<'a> {
    fn from(name: &'a String) -> Self {
        name.as_str().into()
    }
}

impl Context {
    /// Plays a clip of the object's [`Model`](crate::Model). A bare name loops.
    ///
    /// Requesting the clip that is already looping only sets its speed, so this can be called every frame. It writes
    /// the object's [`Animation`](crate::Animation) immediately, or adds one at the commit if the object has none. An
    /// unknown name is reported along with the file's clip names, and counts as a clip that ends immediately.
    #[track_caller]
    pub fn animate<'a>(&self, object: Object, clip: impl Into<Clip<'a>>) -> Result {
        let Clip { name, looping, speed, fade_seconds } = clip.into();
        let play = Play { clip: Text::new(name), speed, fade_seconds, looping: looping.unwrap_or(true) };
        self.check((engine().models.animate)(self.raw(), object, (&play).into()))
    }
}

impl ReadContext {
    /// Returns whether the object's clip has played to its end. A looping clip never ends.
    #[track_caller]
    pub fn animation_ended(&self, object: Object) -> Result<bool> {
        Ok(self.progress(object, None)? == ENDED)
    }

    /// Returns whether this is the object's current clip, and it has not ended.
    #[track_caller]
    pub fn is_animating(&self, object: Object, clip: &str) -> Result<bool> {
        Ok(self.progress(object, Some(&Text::new(clip)))? == PLAYING)
    }

    #[track_caller]
    fn progress(&self, object: Object, clip: Option<&Text<'_>>) -> Result<u32> {
        let mut progress = ABSENT;
        self.check((engine().models.progress)(self.raw(), object, clip, (&mut progress).into()))?;
        Ok(progress)
    }
}

impl Co {
    /// Plays a clip on the coroutine's object, and waits until it ends or another clip replaces it.
    /// A bare name plays once.
    #[track_caller]
    pub fn animate<'a>(self, clip: impl Into<Clip<'a>>) -> impl Future<Output = Result> {
        self.animate_object(self.me(), clip)
    }

    /// Like [`Self::animate`], but on any object. The wait also ends if that object is destroyed.
    #[track_caller]
    pub fn animate_object<'a>(self, object: Object, clip: impl Into<Clip<'a>>) -> impl Future<Output = Result> {
        let (clip, location): (Clip<'a>, _) = (clip.into(), Location::caller());
        let clip = Clip { looping: clip.looping.or(Some(false)), ..clip };
        async move {
            self.run(|cx, _| cx.animate(object, clip)).map_err(|error| error.at(location))?;
            let is_over = |cx: &Context, _| Ok(!cx.is_alive(object) || !cx.is_animating(object, clip.name)?);
            self.until(is_over).await.map_err(|error| error.at(location))
        }
    }
}
