//! Suggestions for a misspelled name.

/// The candidate that `word` most likely stands for, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 3).clamp(1, 4);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let unprefixed = candidate.rsplit('.').next().unwrap_or_default();
        let is_prefix = word.len() >= 3 && candidate.starts_with(&word);
        let typos = strsim::osa_distance(&word, &candidate).min(strsim::osa_distance(&word, unprefixed));
        if is_prefix { typos.min(allowed) } else { typos }
    };
    let scored = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(word.len()) < 64);
    let best = scored.map(|candidate| (distance(candidate), candidate)).min_by_key(|&(distance, _)| distance);
    best.filter(|&(distance, _)| distance <= allowed).map(|(_, candidate)| candidate)
}

/// The help text for an unknown `word`: a close match, or else the list of choices if it is short, or else nothing.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 12;
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match nearest(word, candidates.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if candidates.is_empty() || candidates.len() > LISTED => String::new(),
        None => format!("the choices are `{}`", candidates.join("`, `")),
    }
}
