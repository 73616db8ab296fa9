//! `support-desk eval`

mod scene;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use contract_runtime::{
    approval::visible,
    eval::{self, Baseline, Case, Comparison, Report},
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
pub use scene::{Live, Scene};
use serde::Serialize;

use crate::{
    model::ModelChoice,
    stop,
    terminal::{say, say_json},
    tools,
};

const CASES: &str = include_str!("../../../eval/cases.jsonl");
const BASELINE: &str = include_str!("../../../eval/baseline.json");

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The cases, in JSON Lines [default: the built-in eval/cases.jsonl]
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Run only the cases with these ids
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
    /// Compare with this baseline [default: the built-in eval/baseline.json, and none for a live model]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept this run's task failures, and write it as a baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "only"])]
    save_baseline: Option<PathBuf>,
    /// Append each failed case to this case file, with the replies that the model gave
    #[arg(long, value_name = "FILE")]
    save_failures: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Ask the model that the environment names. Each of the model's flags implies this
    #[arg(long)]
    live: bool,
    /// The most output tokens of a live model's reply
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    max_tokens: u32,
    /// The most requests to a live model in one case
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    max_rounds: u32,
    #[command(flatten)]
    model: ModelChoice,
}

#[derive(Serialize)]
struct Summary<'a> {
    live: bool,
    #[serde(flatten)]
    report: &'a Report,
    release_gate: &'a Comparison,
}

/// Runs the cases and prints the report. It fails when the release gate does.
///
/// A model that is named in the environment for `chat` must not make a bare `eval` spend money, so it takes
/// `--live` or `has_model_flag` to ask one.
pub async fn run(args: Args, has_model_flag: bool) -> Result<()> {
    let live = (args.live || has_model_flag).then(|| args.live_model()).transpose()?;
    let cases = args.cases(live.is_some())?;
    // Every fault in the input shows before a model is paid for.
    let scenes = cases.iter().map(Scene::new).collect::<Result<Vec<_>, _>>()?;
    let mut baseline = args.baseline(&cases, live.is_some())?;
    args.check_outputs()?;
    for scene in scenes.iter().filter(|_| live.is_some()) {
        scene.rehearse(tools::toolbox).await?;
    }

    let report = play(&scenes, live.as_ref()).await?;
    let (ran, all) = (report.results().len(), scenes.len());
    let new_baseline = args.save_baseline.as_deref().filter(|_| ran == all);
    if new_baseline.is_some() {
        baseline = Baseline::of(&report);
    }
    let comparison = report.compare(&baseline);
    // Neither a closed pipe nor a full disk may lose what the other would have kept.
    let printed = if args.json {
        say_json(&Summary { live: live.is_some(), report: &report, release_gate: &comparison })
    } else {
        let source = if live.is_some() { "a live model" } else { "their recorded replies" };
        say(format_args!("Ran the cases against {source}.\n\n{report}\n\n{comparison}")).map_err(Into::into)
    };
    if let Some(file) = new_baseline {
        baseline.write(file)?;
        eprintln!("Wrote the baseline to {}", shown(file));
    }
    if let Some(file) = &args.save_failures {
        eprintln!("New failures saved to {}: {}", shown(file), report.save_failures(file)?);
    }
    printed?;
    ensure!(ran == all, "interrupted after {ran} of {all} cases, so the report covers only those");
    ensure!(comparison.passes(), "the evaluation did not pass");
    Ok(())
}

/// Ctrl-C ends it early, and keeps what a slow model has answered so far.
async fn play(scenes: &[Scene<'_>], live: Option<&Live>) -> Result<Report> {
    // It draws nothing unless standard error is a terminal.
    let bar = ProgressBar::new(scenes.len() as u64)
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(250));
    let (mut results, interrupt) = (Vec::new(), stop::on_signal()?);
    for scene in scenes {
        bar.set_message(visible(scene.id()));
        tokio::select! {
            biased;
            () = interrupt.cancelled() => break,
            result = scene.play(tools::toolbox, live) => results.push(result?),
        }
        bar.inc(1);
    }
    Ok(Report::from_iter(results))
}

impl Args {
    fn live_model(&self) -> Result<Live> {
        Ok(Live {
            model: Arc::new(self.model.connect()?),
            max_tokens: self.max_tokens,
            rounds: self.max_rounds,
        })
    }

    fn cases(&self, live: bool) -> Result<Vec<Case>> {
        let mut cases = match &self.cases {
            Some(file) => eval::read_cases(file)?,
            None => eval::parse_cases("eval/cases.jsonl", CASES)?,
        };
        cases.retain(|case| !(live && case.is_replay_only()));
        if let Some(id) = self.only.iter().find(|id| !cases.iter().any(|case| case.id() == *id)) {
            bail!("no case{} has the id `{}`", if live { " for a live model" } else { "" }, visible(id));
        }
        cases.retain(|case| self.only.is_empty() || self.only.iter().any(|id| id == case.id()));
        ensure!(!cases.is_empty(), "every case is `replay_only`, so none is left for a live model");
        if !live {
            cases.iter().try_for_each(|case| case.replay().map(drop))?;
        }
        Ok(cases)
    }

    fn baseline(&self, cases: &[Case], live: bool) -> Result<Baseline> {
        let mut baseline = match &self.baseline {
            Some(file) => Baseline::read(file)?,
            None if live => Baseline::default(),
            None => Baseline::parse("eval/baseline.json", BASELINE)?,
        };
        // A case is missed only where the baseline was made for this very set.
        if !self.only.is_empty() || (self.cases.is_some() && self.baseline.is_none()) {
            let ids: HashSet<_> = cases.iter().map(Case::id).collect();
            baseline.retain(|id| ids.contains(id));
        }
        Ok(baseline)
    }

    fn check_outputs(&self) -> Result<()> {
        if let Some(file) = self.save_baseline.as_ref().filter(|file| has_content(file)) {
            ensure!(
                Baseline::read(file).is_ok(),
                "{} exists and is no baseline; remove it first",
                shown(file)
            );
        }
        if let Some(file) = self.save_failures.as_ref().filter(|file| has_content(file)) {
            eval::read_cases(file).context("failures can be added only to a case file")?;
        }
        for file in self.save_baseline.iter().chain(&self.save_failures) {
            let folder = std::path::absolute(file)?.with_file_name("");
            ensure!(folder.is_dir() && !file.is_dir(), "cannot write a file at {}", shown(file));
        }
        ensure!(
            self.save_baseline.is_none() || self.save_baseline != self.save_failures,
            "the baseline and the failures need a file each"
        );
        Ok(())
    }
}

fn has_content(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.len() > 0)
}

fn shown(file: &Path) -> String {
    visible(&file.to_string_lossy())
}
