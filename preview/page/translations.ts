import { languageStore } from "./appearance.ts";
import { useStore } from "./store.ts";

/** The page's own text, as [English, Korean]. The plugin has separate translations. */
const TRANSLATIONS = {
  title: ["Paseo preview", "Paseo 미리보기"],
  commandCenter: ["Command Center", "명령 센터"],
  search: ["Search commands, workspaces and agents", "명령, 워크스페이스, 에이전트 검색"],
  noMatch: ["Nothing matches.", "일치하는 항목이 없습니다."],
  sidebar: ["Sidebar", "사이드바"],
  explorer: ["Right sidebar", "오른쪽 사이드바"],
  tabs: ["Tabs", "탭"],
  newTab: ["New tab", "새 탭"],
  closeTab: ["Close tab", "탭 닫기"],
  discard: ["This tab has unsaved changes. Close it?", "저장하지 않은 변경 사항이 있습니다. 탭을 닫을까요?"],
  noTab: ["Open a panel or an agent with +.", "+ 버튼으로 패널이나 에이전트를 여세요."],
  noWorkspace: ["Choose a workspace in the sidebar.", "사이드바에서 워크스페이스를 선택하세요."],
  close: ["Close", "닫기"],
  settings: ["Settings", "설정"],
  theme: ["Switch between light and dark", "밝은 테마와 어두운 테마 전환"],
  otherLanguage: ["한국어", "English"],
  loading: ["Loading", "불러오는 중"],
  offline: ["Reconnecting to the host…", "호스트에 다시 연결하는 중…"],
  pluginFailed: ["The plugin failed", "플러그인 오류"],
  unavailable: ["This plugin view is unavailable.", "이 플러그인 화면을 사용할 수 없습니다."],
  agent: ["Agent", "에이전트"],
  workspace: ["Workspace", "워크스페이스"],
  newAgent: ["New agent", "새 에이전트"],
  scripted: ["Scripted, no model", "스크립트, 모델 없음"],
  conversation: ["Conversation", "대화"],
  earlier: ["Show earlier messages", "이전 메시지 보기"],
  noMessages: ["Send a message to begin.", "메시지를 보내 시작하세요."],
  message: ["Message", "메시지"],
  placeholder: ["Message the agent, or type / for commands", "메시지를 입력하거나 /로 명령을 찾으세요"],
  send: ["Send", "보내기"],
  stop: ["Stop", "중지"],
  clear: ["Archive this agent and start a new one", "이 에이전트를 보관하고 새로 시작"],
  answer: ["Your answer", "답변"],
  allow: ["Allow", "허용"],
  deny: ["Deny", "거부"],
  running: ["Working", "작업 중"],
  needs_input: ["Needs input", "입력 필요"],
  failed: ["Failed", "실패"],
} as const;

export type TranslationKey = keyof typeof TRANSLATIONS;

export function useTranslate(): (key: TranslationKey) => string {
  const languageIndex = useStore(languageStore) === "en" ? 0 : 1;
  return (key) => TRANSLATIONS[key][languageIndex];
}
