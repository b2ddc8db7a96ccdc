//! The facts that tell why a build ran.

use super::{ImportError, known};
use crate::model::{Build, Stamp, StrId, Watch};
use buildprof_proto as proto;

pub fn add_environment(build: &mut Build, header: &proto::Header) {
    build.environment.key_id = header.key_id;
    build.environment.variables.clear();
    for variable in &header.variables {
        build.environment.variables.push((build.strings.intern(&variable.name), variable.digest));
    }
}

pub fn add_stamps(build: &mut Build, stamps: &[proto::Stamp]) {
    for stamp in stamps {
        build.stamps.push(Stamp {
            path: build.strings.intern(&stamp.path),
            declared_as: build.strings.intern(&stamp.declared_as),
            moment: stamp.moment(),
            modified: stamp.modified_unix_ns,
            size: stamp.size,
            is_folder: stamp.is_folder,
            is_new: stamp.is_new,
            digest: stamp.digest,
        });
    }
}

pub fn add_watch(build: &mut Build, watch: &proto::Watch) -> Result<(), ImportError> {
    let watch = Watch {
        process: known(build, watch.process)?,
        log: build.strings.intern(&watch.log),
        paths: intern_all(build, &watch.paths),
        variables: intern_all(build, &watch.variables),
        newest: intern_all(build, &watch.newest),
    };
    build.watches.push(watch);
    Ok(())
}

pub fn add_commits(build: &mut Build, commits: proto::Commits) {
    let paths = intern_all(build, &commits.paths);
    build.commits.days = commits.days;
    build.commits.counts.extend(paths.into_iter().zip(commits.counts));
}

pub fn intern_all(build: &mut Build, texts: &[Vec<u8>]) -> Vec<StrId> {
    texts.iter().map(|text| build.strings.intern(text)).collect()
}
