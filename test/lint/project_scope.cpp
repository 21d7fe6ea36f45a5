// A clang-tidy plugin that keeps every check out of system headers. clang-tidy 19 matches all of Boost and
// Eigen in each unit and then discards what it finds there, which is most of its time.

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

#include <algorithm>
#include <iterator>
#include <vector>

namespace {

using clang::ast_matchers::MatchFinder;

struct ProjectScope : clang::tidy::ClangTidyCheck {
    using ClangTidyCheck::ClangTidyCheck;

    void registerMatchers(MatchFinder* finder) override {
        finder->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
    }

    /// The unit is matched before its declarations are visited, so the scope holds for all of them.
    void check(const MatchFinder::MatchResult& match) override {
        std::vector<clang::Decl*> ours;
        std::ranges::copy_if(match.Context->getTranslationUnitDecl()->decls(), std::back_inserter(ours),
                             [&](const clang::Decl* declaration) {
                                 return !match.SourceManager->isInSystemHeader(declaration->getLocation());
                             });
        match.Context->setTraversalScope(ours);
    }
};

struct Module : clang::tidy::ClangTidyModule {
    void addCheckFactories(clang::tidy::ClangTidyCheckFactories& factories) override {
        factories.registerCheck<ProjectScope>("dsekit-project-scope");
    }
};

const clang::tidy::ClangTidyModuleRegistry::Add<Module> registered{"dsekit", "Skips system headers."};

}  // namespace
