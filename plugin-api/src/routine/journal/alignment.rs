//! Matches the sites of an edited function with those of the old one, as a text diff does.

use super::Site;

const MOVED: &str = "a step has moved to the other side of its current wait";

pub(super) struct Alignment {
    /// Indexed by new site.
    old_sites: Vec<Option<Match>>,
}

#[derive(Clone, Copy)]
pub(super) struct Match {
    pub site: u32,
    /// The sites differ at most in constants, so the new run must reach the new site exactly where the old run reached
    /// the old one.
    pub is_certain: bool,
    /// The site is a finished call whose result is unused, so it no longer matters which steps the call takes.
    pub is_finished: bool,
}

impl Alignment {
    /// For an unchanged function, though the functions that it calls may have changed.
    pub fn identity(sites: &[Site], open: &[u32]) -> Self {
        Self::of_pairs((0..sites.len()).map(Some), sites, sites, open)
    }

    /// `open` lists the old sites at or within which the coroutine waits. Fails if they have no unambiguous match.
    pub fn of(old: &[Site], new: &[Site], open: &[u32]) -> Result<Self, &'static str> {
        // On a tie, prefer to keep the open wait, and treat another wait as the removed one.
        let score =
            |o: usize, n: usize| similarity(old[o], new[n]).map(|it| it + u32::from(open.contains(&(o as u32))));
        let before = best_scores(old.len(), new.len(), score);
        let mut pairs = vec![None; new.len()];
        let (mut o, mut n) = (old.len(), new.len());
        // Backtrack from the end, so that the head of a branch or loop is matched with the one nearest to its contents.
        while o > 0 && n > 0 {
            if score(o - 1, n - 1).is_some_and(|score| before[o][n] == before[o - 1][n - 1] + score) {
                (o, n) = (o - 1, n - 1);
                pairs[n] = Some(o);
            } else if before[o][n] == before[o - 1][n] {
                o -= 1;
            } else {
                n -= 1;
            }
        }
        pairs[0] = Some(0);

        let after = best_scores(old.len(), new.len(), |o, n| score(old.len() - 1 - o, new.len() - 1 - n));
        let mut waits = Vec::new();
        for o in open.iter().map(|&o| o as usize).filter(|&o| o != 0 && old.get(o).is_some_and(|it| !it.is(Site::LOOP)))
        {
            let n = pairs.iter().position(|&pair| pair == Some(o)).ok_or("its current wait is gone")?;
            let is_as_good = |&n: &usize| {
                let rest = before[o][n] + after[old.len() - 1 - o][new.len() - 1 - n];
                score(o, n).is_some_and(|score| rest + score == before[old.len()][new.len()])
            };
            let first = (0..n).find(is_as_good).unwrap_or(n);
            let last = (n..new.len()).rfind(is_as_good).unwrap_or(n);
            if first < last && new[first..=last].iter().any(|site| site.is(Site::WRITE)) {
                return Err("several waits of the new code could be its current wait");
            }
            waits.push((o, n));
        }

        // A site that is unmatched on both sides and has the same text has moved.
        for o in 1..old.len() {
            let is_same = |n: usize| old[o].role != 0 && (new[n].call, new[n].text) == (old[o].call, old[o].text);
            let is_free = |n: usize| pairs[n].is_none_or(|other: usize| old[other].text != new[n].text);
            let is_placed = (0..new.len()).any(|n| pairs[n] == Some(o) && is_same(n));
            let Some(n) = (1..new.len()).find(|&n| !is_placed && is_same(n) && is_free(n)) else { continue };
            if waits
                .iter()
                .all(|&(old_wait, new_wait)| (o < old_wait) == (n < new_wait) && o != old_wait && n != new_wait)
            {
                pairs.iter_mut().filter(|pair| **pair == Some(o)).for_each(|pair| *pair = None);
                pairs[n] = Some(o);
            } else if old[o].is(Site::WRITE) {
                return Err(MOVED);
            }
        }
        let has_moved_with_other_constants = |o: usize, n: usize| {
            (old[o].is(Site::WRITE) && pairs[n].is_none() && (new[n].call, new[n].shape) == (old[o].call, old[o].shape))
                && waits.iter().any(|&(old_wait, new_wait)| o < old_wait && n > new_wait)
        };
        let mut gone = (1..old.len()).filter(|&o| !pairs.contains(&Some(o)));
        if gone.any(|o| (1..new.len()).any(|n| has_moved_with_other_constants(o, n))) {
            return Err(MOVED);
        }
        Ok(Self::of_pairs(pairs, old, new, open))
    }

    fn of_pairs(pairs: impl IntoIterator<Item = Option<usize>>, old: &[Site], new: &[Site], open: &[u32]) -> Self {
        let matched = |(pair, new): (Option<usize>, &Site)| {
            let (site, old) = pair.map(|o| (o as u32, old[o]))?;
            let is_finished = new.role & Site::UNUSED_CALL != 0 && !open.contains(&site);
            Some(Match {
                site,
                is_certain: (old.shape, old.parent as u8) == (new.shape, new.parent as u8),
                is_finished,
            })
        };
        Self { old_sites: pairs.into_iter().zip(new).map(matched).collect() }
    }

    pub fn old_site(&self, new: u32) -> Option<Match> {
        *self.old_sites.get(new as usize)?
    }

    pub fn match_of_old(&self, old: u32) -> Option<Match> {
        self.old_sites.iter().flatten().copied().find(|found| found.site == old)
    }
}

fn similarity(old: Site, new: Site) -> Option<u32> {
    let score = match (old.text == new.text, old.shape == new.shape, old.binding == new.binding) {
        _ if old.role == 0 || new.role == 0 || old.call != new.call => return None,
        (true, _, true) => 40,
        (true, _, false) => 32,
        (_, true, true) => 24,
        // A rewritten condition is a different condition, so the old outcome does not apply to it.
        (_, _, true) if !old.is(Site::CONDITION) => 12,
        _ => return None,
    };
    Some(score + if old.parent == new.parent { 2 } else { 0 })
}

/// Returns the best total score for each pair of prefixes of the two lists.
fn best_scores(old: usize, new: usize, score: impl Fn(usize, usize) -> Option<u32>) -> Vec<Vec<u32>> {
    let mut best = vec![vec![0; new + 1]; old + 1];
    for (o, n) in (0..old).flat_map(|o| (0..new).map(move |n| (o, n))) {
        let paired = score(o, n).map_or(0, |score| best[o][n] + score);
        best[o + 1][n + 1] = paired.max(best[o][n + 1]).max(best[o + 1][n]);
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Digits are waits that differ in a constant, letters are writes, and `*` follows the open wait.
    fn align(old: &str, new: &str) -> Result<String, &'static str> {
        let sites = |text: &str| -> Vec<Site> {
            let site = |sign: char| match sign {
                '0'..='9' => Site::from_words([Site::WAIT, 1, 0, 1, sign.into(), 0]),
                _ => Site::from_words([Site::WRITE, 2, 0, sign.into(), sign.into(), 0]),
            };
            [Site::ABSENT].into_iter().chain(text.replace('*', "").chars().map(site)).collect()
        };
        let alignment = Alignment::of(&sites(old), &sites(new), &[old.find('*').unwrap() as u32])?;
        let shown = |n| alignment.old_site(n).map_or('+', |found| char::from_digit(found.site, 10).unwrap());
        Ok((1..=new.len() as u32).map(shown).collect())
    }

    #[test]
    fn a_wait_is_found_by_what_is_around_it() {
        assert_eq!(align("1a1*b1c", "51a1b1c").unwrap(), "+123456");
        assert_eq!(align("1a1*b1c", "a1b1c").unwrap(), "23456");
        assert_eq!(align("1a1*b1c", "1a7b1c").unwrap(), "123456");
        assert_eq!(align("1*1a", "1a").unwrap(), "13");
        assert_eq!(align("ab1*c", "ba1c").unwrap(), "2134");
    }

    #[test]
    fn an_ambiguous_match_is_refused() {
        assert!(align("1a2*b", "1ab").unwrap_err().contains("is gone"));
        assert!(align("a1*", "1a").unwrap_err().contains("has moved"));
        assert!(align("a1*b", "b1a").is_err());
        assert!(align("1*a", "a1").unwrap_err().contains("has moved"));
        assert!(align("a1*", "a1a1").unwrap_err().contains("several waits"));
    }
}
